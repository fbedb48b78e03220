package compute_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// A site is where a test's instances run: a user, perhaps in a project, with networks and tiny offerings.
type site struct {
	*acctest.Cloud
	t     *testing.T
	admin *acctest.Cloud
	// scope puts a request in the project, if there is one.
	scope api.Params
	zone  acctest.Row
	// words fill the @NAME@ marks of a configuration.
	words []string
	// resume, if it is set, is closed once an interrupted apply has begun to stop.
	resume chan struct{}
}

func newSite(t *testing.T, admin *acctest.Cloud) *site {
	t.Helper()
	s := &site{Cloud: admin, t: t, admin: admin, scope: api.Params{}, zone: admin.Zone()}
	s.word("NAME", acctest.Name())
	s.word("PLACE", fmt.Sprintf("zone = %q\ntemplate = %q", s.zone.Text("name"), acctest.BuiltInTemplate))
	return s
}

// newTenantSite is the site of a plain user in a project.
func newTenantSite(t *testing.T, admin *acctest.Cloud) *site {
	t.Helper()
	s := newSite(t, admin)
	cloud, project := admin.Tenant()
	s.Cloud, s.scope = cloud, api.Params{"projectid": project.ID()}
	s.word("PROJECT", project.Text("name"))
	return s
}

// word defines a mark, in place of an earlier one of that name.
func (s *site) word(name, value string) string {
	s.words = append([]string{"@" + name + "@", value}, s.words...)
	return value
}

func (s *site) fill(config string) string { return strings.NewReplacer(s.words...).Replace(config) }

func (s *site) workdir(config string) *acctest.Workdir { return s.Workdir("").Write(s.fill(config)) }

// network makes the isolated network 10.90.n.0/24. When the test ends it is removed with all that is left in it.
func (s *site) network(mark string, n int) string {
	s.t.Helper()
	return s.word(mark, s.Network(s.scope.With(api.Params{"gateway": fmt.Sprintf("10.90.%d.1", n)})).ID())
}

var (
	fixed         = api.Params{"cpunumber": "1", "cpuspeed": "100", "memory": "32"}
	unconstrained = api.Params{"customized": "true"}
	constrained   = api.Params{
		"customized": "true", "cpuspeed": "100", "mincpunumber": "1", "maxcpunumber": "2", "minmemory": "32",
		"maxmemory": "128",
	}
)

// offering makes a service offering with that many GPUs of the profile, or none for "".
func (s *site) offering(mark string, size api.Params, profile string, gpus int) string {
	s.t.Helper()
	name := s.word(mark+"_NAME", acctest.Name())
	params := size.With(api.Params{"name": name, "displaytext": name})
	if profile != "" {
		params["vgpuprofileid"] = s.admin.One("listVgpuProfiles", "vgpuprofile", api.Params{"name": profile}).ID()
		params["gpucount"] = fmt.Sprint(gpus)
	}
	id := s.admin.Make("createServiceOffering", "serviceoffering", params).ID()
	s.admin.Later("deleteServiceOffering", api.Params{"id": id})
	return s.word(mark, id)
}

func (s *site) keyPair(mark string) string {
	s.t.Helper()
	params := s.scope.With(api.Params{"name": s.word(mark, acctest.Name())})
	s.Do("createSSHKeyPair", params)
	s.Later("deleteSSHKeyPair", params)
	return params["name"]
}

func (s *site) affinityGroup(mark, kind string) string {
	s.t.Helper()
	id := s.Make("createAffinityGroup", "affinitygroup",
		s.scope.With(api.Params{"name": s.word(mark+"_NAME", acctest.Name()), "type": kind})).ID()
	s.Later("deleteAffinityGroup", api.Params{"id": id})
	return s.word(mark, id)
}

// instance returns an instance as the root admin sees it.
func (s *site) instance(id string) acctest.Row {
	s.t.Helper()
	return s.admin.One("listVirtualMachines", "virtualmachine", api.Params{"id": id, "userdata": "true"})
}

// gpus returns the profile of each device that an instance holds.
func (s *site) gpus(id string) (profiles []string) {
	s.t.Helper()
	for _, device := range s.admin.List("listGpuDevices", "gpudevice", api.Params{"virtualmachineid": id}) {
		profiles = append(profiles, device.Text("vgpuprofilename"))
	}
	return profiles
}

func (s *site) rootGiB(id string) string {
	s.t.Helper()
	root := s.One("listVolumes", "volume", s.scope.With(api.Params{"virtualmachineid": id, "type": "ROOT"}))
	bytes, _ := root["size"].(float64)
	return fmt.Sprint(bytes / (1 << 30))
}

// allowUser changes a setting for the tenant's account alone.
func (s *site) allowUser(setting string, allowed bool) {
	s.t.Helper()
	account := s.One("listAccounts", "account", nil)
	s.admin.Do("updateConfiguration",
		api.Params{"name": setting, "value": fmt.Sprint(allowed), "accountid": account.ID()})
}
