package simulator

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

type kubernetesVersion struct {
	record
	name, semantic, url, isoID, arch string
	// zone is nil for a version of all zones.
	zone                            *zone
	minCPUs, minMemory              int
	disabled, ready, directDownload bool
	// downloadError is why the ISO will never be ready.
	downloadError string
}

var semanticVersionPattern = regexp.MustCompile(`^\d+(\.\d+)*$`)

func (v *kubernetesVersion) atLeast(semantic string) bool {
	return slices.Compare(engine.ReleaseNumbers(v.semantic), engine.ReleaseNumbers(semantic)) >= 0
}

// checkUsable refuses a version that a new or upgraded cluster in the zone cannot have.
func (v *kubernetesVersion) checkUsable(z *zone) error {
	switch {
	case v == nil || v.Removed:
		return invalid("Unable to find given Kubernetes version in supported versions")
	case v.disabled:
		return invalid("Kubernetes version ID: %s is in Disabled state", v.ID)
	case !is(v.zone, z):
		return invalid("Kubernetes version ID: %s is not available for zone ID: %s", v.ID, z.ID)
	case !v.ready:
		return invalid("ISO associated with version ID: %s is not in Ready state for datacenter ID: %s", v.ID, z.ID)
	}
	return nil
}

// checkOffering refuses an offering that the version's nodes cannot have.
func (v *kubernetesVersion) checkOffering(o *serviceOffering) error {
	switch size := sizeOn(o, nil); {
	case o.customized:
		return invalid("Custom service offerings are not supported for creating clusters, service offering ID: %s",
			o.ID)
	case size.cpuNumber < v.minCPUs || size.memory < v.minMemory:
		return invalid("Kubernetes cluster cannot be created with service offering ID: %s, Kubernetes cluster "+
			"Template needs minimum %d vCPUs and %d MB RAM",
			o.ID, v.minCPUs, v.minMemory)
	}
	return nil
}

type kubernetesVersionReply struct {
	ID                  string `json:"id"`
	Name                string `json:"name"`
	SemanticVersion     string `json:"semanticversion"`
	ISOID               string `json:"isoid"`
	ISOName             string `json:"isoname"`
	ISOURL              string `json:"isourl,omitempty"`
	ISOState            string `json:"isostate"`
	Arch                string `json:"arch"`
	ZoneID              string `json:"zoneid,omitempty"`
	ZoneName            string `json:"zonename,omitempty"`
	SupportsHA          bool   `json:"supportsha"`
	SupportsAutoscaling bool   `json:"supportsautoscaling"`
	State               string `json:"state"`
	MinCPUs             int    `json:"mincpunumber"`
	MinMemory           int    `json:"minmemory"`
	Created             string `json:"created"`
	DirectDownload      bool   `json:"directdownload"`
}

// highAvailabilityVersion brought several control nodes, and autoscaling too.
const highAvailabilityVersion = "1.16.0"

func (c *call) kubernetesVersionReply(v *kubernetesVersion) kubernetesVersionReply {
	r := kubernetesVersionReply{
		ID: v.ID, Name: v.name, SemanticVersion: v.semantic, ISOID: v.isoID, ISOName: v.isoName(), ISOState: "Creating",
		Arch: v.arch, SupportsHA: v.atLeast(highAvailabilityVersion),
		SupportsAutoscaling: v.atLeast(highAvailabilityVersion), State: "Enabled",
		MinCPUs: v.minCPUs, MinMemory: v.minMemory, Created: date(v.Created), DirectDownload: v.directDownload,
	}
	if v.ready {
		r.ISOState = "Ready"
	}
	if v.downloadError != "" {
		r.ISOState = "Allocated"
	}
	if v.disabled {
		r.State = "Disabled"
	}
	if v.zone != nil {
		r.ZoneID, r.ZoneName = v.zone.ID, v.zone.name
	}
	if c.isRoot() && c.AtLeast("4.22") {
		r.ISOURL = v.url
	}
	return r
}

func listKubernetesSupportedVersions(c *call, p struct {
	ID                                    *kubernetesVersion
	Zone                                  *zone              `param:"zoneid"`
	Minimum                               *kubernetesVersion `param:"minimumkubernetesversionid"`
	Keyword, Arch, MinimumSemanticVersion string
}) (reply, error) {
	if p.Minimum != nil {
		p.MinimumSemanticVersion = p.Minimum.semantic
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(v *kubernetesVersion) bool {
		return keyword(v.name) && (v.zone == nil || is(p.Zone, v.zone)) && (p.Arch == "" || sameName(p.Arch, v.arch))
	})
	// The minimum is applied after paging and counting.
	count := len(rows)
	rows = rows[min(c.Paging.Offset, count):]
	if c.Paging.Size >= 0 {
		rows = rows[:min(c.Paging.Size, len(rows))]
	}
	rows = slices.DeleteFunc(rows, func(v *kubernetesVersion) bool { return !v.atLeast(p.MinimumSemanticVersion) })
	return listOf("kubernetessupportedversion", count, each(rows, c.kubernetesVersionReply)), nil
}

func addKubernetesSupportedVersion(c *call, p struct {
	SemanticVersion           string `param:",required"`
	MinCPUNumber, MinMemory   int    `param:",required"`
	Zone                      *zone  `param:"zoneid"`
	Name, URL, Checksum, Arch string
	DirectDownload            bool
}) (reply, error) {
	v := &kubernetesVersion{
		name: p.Name, semantic: p.SemanticVersion, url: p.URL, isoID: newUUID(), arch: cmp.Or(p.Arch, "x86_64"),
		zone:    p.Zone,
		minCPUs: p.MinCPUNumber, minMemory: p.MinMemory, directDownload: p.DirectDownload,
	}
	switch {
	case !semanticVersionPattern.MatchString(v.semantic):
		return reply{}, failure(codeInvalid, "Invalid version format. Semantic version needed")
	case strings.Count(v.semantic, ".") < 2:
		return reply{}, failure(codeInvalid,
			"Invalid version format, %s. Semantic version should be specified in MAJOR.MINOR.PATCH format", v.semantic)
	case !slices.Contains([]string{"i686", "x86_64", "aarch64", "s390x"}, v.arch):
		return reply{}, failure(codeInvalid, "Unsupported arch type: %s", v.arch)
	case v.minCPUs < minNodeCPUs:
		return reply{},
			failure(codeInternal, "Invalid value for mincpunumber parameter. Minimum %d vCPUs required.", minNodeCPUs)
	case v.minMemory < minNodeMemory:
		return reply{},
			failure(codeInternal, "Invalid value for minmemory parameter. Minimum %dMB memory required", minNodeMemory)
	case !v.atLeast("1.11.0"):
		return reply{}, failure(codeInternal, "New supported Kubernetes version cannot be added as 1.11.0 is minimum "+
			"version supported by Kubernetes Service")
	case v.zone != nil && v.zone.Removed:
		return reply{}, failure(codeInternal, "Invalid zone specified")
	case v.url == "":
		return reply{}, failure(codeInternal, "Invalid URL for ISO specified, null")
	}
	if v.name == "" {
		v.name = "v" + v.semantic
		if v.zone != nil {
			v.name += "-" + v.zone.name
		}
	}
	if checkImageURL(v.url, "ISO") != nil {
		return reply{}, failure(codeInternal,
			"Unable to register binaries ISO for supported kubernetes version, %s, with url: %s", v.name, v.url)
	}
	c.download(v)
	return one("kubernetessupportedversion", c.kubernetesVersionReply(insert(c, v))), nil
}

func updateKubernetesSupportedVersion(c *call, p struct {
	ID    *kubernetesVersion `param:",required"`
	State string             `param:",required"`
}) (reply, error) {
	switch {
	case p.ID.Removed:
		return reply{}, invalid("Invalid Kubernetes version id specified")
	case p.State != "Enabled" && p.State != "Disabled":
		return reply{}, invalid("Invalid value for state parameter")
	}
	p.ID.disabled = p.State == "Disabled"
	return one("kubernetessupportedversion", c.kubernetesVersionReply(p.ID)), nil
}

func deleteKubernetesSupportedVersion(c *call, p struct {
	ID *kubernetesVersion `param:",required"`
}) (reply, error) {
	switch {
	case p.ID.Removed:
		return reply{}, invalid("Invalid Kubernetes version id specified")
	case first(c, func(k *kubernetesCluster) bool { return k.version == p.ID }) != nil:
		return reply{}, internal("Unable to delete Kubernetes version ID: %s. Existing clusters currently using the "+
			"version.", p.ID.ID)
	}
	p.ID.Removed = true
	return success, nil
}
