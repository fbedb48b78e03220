package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// States of a version.
const (
	versionEnabled  = "Enabled"
	versionDisabled = "Disabled"
)

// version is a row of listKubernetesSupportedVersions. cloudstack-go's lacks isourl.
type version struct {
	ID                  string `json:"id"`
	Name                string `json:"name"`
	SemanticVersion     string `json:"semanticversion"`
	State               string `json:"state"`
	ZoneID              string `json:"zoneid"`
	ZoneName            string `json:"zonename"`
	MinCPU              int    `json:"mincpunumber"`
	MinMemory           int    `json:"minmemory"`
	Arch                string `json:"arch"`
	DirectDownload      bool   `json:"directdownload"`
	ISOID               string `json:"isoid"`
	ISOName             string `json:"isoname"`
	ISOState            string `json:"isostate"`
	ISOURL              string `json:"isourl"`
	SupportsHA          bool   `json:"supportsha"`
	SupportsAutoscaling bool   `json:"supportsautoscaling"`
	Created             string `json:"created"`
}

var versions = api.ListerOf[version](kinds.KubernetesVersion)

// Version is cloudstack_kubernetes_version.
func Version() *schema.Resource {
	return tf.Resource{
		Description: "A Kubernetes version that clusters can use, made from an ISO of its binaries. Only a root " +
			"admin can add one. The provider waits until CloudStack has downloaded the ISO, so a cluster can use the " +
			"version in the same apply. If the download fails, the apply fails with the server's reason.\n\n" +
			"A version cannot be deleted while a cluster uses it. To upgrade, add a second version, and remove the " +
			"first one in a later apply.",
		Schema:  versionSchema(),
		Kind:    kinds.KubernetesVersion,
		NamedBy: []string{"name", "semantic_version"},
		Needs:   []tf.Need{tf.ZoneNeed},
		Since:   map[string]api.Release{"direct_download": "4.18.2", "arch": "4.20"},
		Create:  createVersion,
		Read:    readVersion,
		Update:  setVersionState,
		Delete:  deleteVersion,
		Import:  tf.Import(kinds.KubernetesVersion),
		Plan:    planVersionURL,
		Timeout: 30 * time.Minute,
	}.Build()
}

// planVersionURL stands in for Required, which would refuse the configuration of a version whose URL is not reported.
func planVersionURL(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	if d.Id() == "" && !tf.ConfigOf(d).Given("url") {
		return errors.New("url is missing, and a new Kubernetes version needs it. Set it")
	}
	return nil
}

func versionSchema() tf.Schema {
	// Where the state has no value, the server did not report one, and the ISO is downloaded already.
	unreported := func(_, old, _ string, d *schema.ResourceData) bool { return d.Id() != "" && old == "" }
	sameChecksum := func(key, old, planned string, d *schema.ResourceData) bool {
		removed := planned == "" && tf.ConfigOf(d).Known(key)
		return unreported(key, old, planned, d) || strings.EqualFold(old, planned) || removed
	}
	return tf.Merge(
		tf.Reference("zone", schema.Schema{
			Optional: true, Computed: true, ForceNew: true,
			Description: "Name or ID of the only zone that gets the version. If you leave it out, all zones get it.",
		}),
		tf.Schema{
			"semantic_version": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.Check(semanticVersionProblem)),
				Description:      "The version as MAJOR.MINOR.PATCH, such as `1.33.1`.",
			},
			"name": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
				ValidateDiagFunc: tf.Text(tf.MaxText),
				// The official provider sent the checksum in place of the name.
				DiffSuppressFunc: func(_, old, _ string, d *schema.ResourceData) bool {
					return d.Id() != "" && old == tf.Get[string](tf.Old(d), "checksum")
				},
				Description: "Name of the version. If you leave it out, CloudStack makes one such as `v1.33.1`, and " +
					"adds `-` and the zone's name if the version has a zone.",
			},
			"url": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
				ValidateDiagFunc: tf.URL(tf.MaxText), DiffSuppressFunc: unreported,
				Description: "URL of the ISO. A new version needs it. CloudStack reports it to root admins only, " +
					"and older releases do not report it at all.",
			},
			"checksum": {
				Type: schema.TypeString, Optional: true, ForceNew: true,
				ValidateDiagFunc: tf.Text(tf.MaxText), DiffSuppressFunc: sameChecksum,
				Description: "Checksum of the ISO. Write an MD5 sum, or put the algorithm in front, as in " +
					"`{SHA-256}...`. CloudStack checks it only during the download, so adding or removing it later " +
					"changes nothing.",
			},
			"min_cpu": {
				Type: schema.TypeInt, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.AtLeast(2)),
				Description: "Number of CPUs that a node needs. It must be at least 2.",
			},
			"min_memory": {
				Type: schema.TypeInt, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.AtLeast(2048)),
				Description: "Memory that a node needs, in MiB. It must be at least 2048.",
			},
			"state": {
				Type: schema.TypeString, Optional: true, Computed: true,
				ValidateDiagFunc: tf.OneOf(versionEnabled, versionDisabled), DiffSuppressFunc: tf.IgnoreCase,
				Description: "`Enabled` or `Disabled`. A disabled version cannot be used for new clusters or upgrades.",
			},
			"arch": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
				ValidateDiagFunc: tf.OneOf("x86_64", "aarch64", "s390x", "i686"), DiffSuppressFunc: tf.IgnoreCase,
				Description: "CPU architecture of the binaries: `x86_64`, `aarch64`, `s390x` or `i686`. If you leave " +
					"it out, CloudStack uses `x86_64`.",
			},
			"direct_download": {
				Type: schema.TypeBool, Optional: true, Computed: true, ForceNew: true,
				Description: "Whether KVM hosts download the ISO themselves, without secondary storage.",
			},
			"iso_id": tf.ComputedText("ID of the ISO."),
			"iso_state": tf.ComputedText(
				"State of the ISO. It is `Ready` after the download."),
			"supports_ha":          tf.Computed(schema.TypeBool, "Whether a cluster can have several control nodes."),
			"supports_autoscaling": tf.Computed(schema.TypeBool, "Whether a cluster can autoscale."),
		})
}

func createVersion(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	creation, err := expandVersion(ctx, d, m.Client)
	if err != nil {
		return err
	}
	v, err := tf.Create(ctx, d, m, creation)
	// The server's text names no cause, and it quotes the URL, which may hold a secret.
	if api.Refused(err, 0, "Unable to register binaries ISO") {
		return errors.New("url: CloudStack refused to register the ISO. It needs an http or https URL whose path " +
			"ends in .iso, or in .iso and .zip, .bz2, .gz or .xz. The management server must be able to resolve the " +
			"host, which must not be its own")
	}
	if err != nil {
		return err
	}
	if err = awaitISO(ctx, m.Client, v); err != nil || !strings.EqualFold(tf.Get[string](d, "state"), versionDisabled) {
		return err
	}
	return setVersionState(ctx, d, m)
}

func readVersion(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	v, err := versions.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	zone := tf.FlattenReference(d, "zone", lookup.Ref{ID: v.ZoneID, Name: v.ZoneName})
	return tf.Set(d, tf.Merge(flattenVersion(v), zone, tf.Values{"url": cmp.Or(tf.Get[string](d, "url"), v.ISOURL)}))
}

func setVersionState(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChange("state") {
		return nil
	}
	state := tf.Chosen(d, "state", versionEnabled, versionDisabled)
	p := api.SDK.Kubernetes.NewUpdateKubernetesSupportedVersionParams(d.Id(), state)
	return m.Client.Exec(ctx, api.Build(api.SDK.Kubernetes.UpdateKubernetesSupportedVersion, p).Repeatable())
}

func deleteVersion(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Kubernetes.NewDeleteKubernetesSupportedVersionParams(d.Id())
	err := m.Client.Exec(ctx, api.Build(api.SDK.Kubernetes.DeleteKubernetesSupportedVersion, p))
	if api.Refused(err, 0, "currently using the version") {
		return fmt.Errorf("%w Upgrade or delete those clusters first, or set state = %q instead", err, versionDisabled)
	}
	return err
}

func expandVersion(ctx context.Context, d tf.Getter, c *api.Client) (creation api.Creation[version], err error) {
	name, semantic := tf.Get[string](d, "name"), tf.Get[string](d, "semantic_version")
	var zoneID string
	if zone := tf.Get[string](d, "zone"); zone != "" {
		if zoneID, err = lookup.ID(ctx, c, kinds.Zone, zone, nil); err != nil {
			return creation, err
		}
	}
	cpus, memory := tf.Get[int](d, "min_cpu"), tf.Get[int](d, "min_memory")
	p := api.SDK.Kubernetes.NewAddKubernetesSupportedVersionParams(cpus, memory, semantic)
	p.SetUrl(tf.Get[string](d, "url"))
	p.SetDirectdownload(tf.Get[bool](d, "direct_download"))
	optional := api.Params{
		"name": name, "zoneid": zoneID, "checksum": tf.Get[string](d, "checksum"),
		"arch": strings.ToLower(tf.Get[string](d, "arch")),
	}
	return api.Creation[version]{
		Kind:    versions,
		Request: api.Build(api.SDK.Kubernetes.AddKubernetesSupportedVersion, p).With(api.WithoutEmpty(optional)),
		Name:    semantic,
		Filters: api.Params{}, // The list cannot be narrowed by the semantic version.
		Matches: func(v *version) bool {
			return v.SemanticVersion == semantic && v.ZoneID == zoneID && (name == "" || v.Name == name)
		},
	}, nil
}

func flattenVersion(v *version) tf.Values {
	return tf.Values{
		"id":                   v.ID,
		"name":                 v.Name,
		"semantic_version":     v.SemanticVersion,
		"state":                v.State,
		"zone_id":              v.ZoneID,
		"zone_name":            v.ZoneName,
		"min_cpu":              v.MinCPU,
		"min_memory":           v.MinMemory,
		"arch":                 v.Arch,
		"direct_download":      v.DirectDownload,
		"url":                  v.ISOURL,
		"iso_id":               v.ISOID,
		"iso_state":            v.ISOState,
		"supports_ha":          v.SupportsHA,
		"supports_autoscaling": v.SupportsAutoscaling,
	}
}

const maxSemanticVersion = 32

var semanticVersion = regexp.MustCompile(`^\d{1,9}(\.\d{1,9}){2,}$`)

func semanticVersionProblem(text string) string {
	if !semanticVersion.MatchString(text) {
		return fmt.Sprintf("must be three numbers without a v or a suffix, as in 1.33.1, not %q", text)
	}
	return tf.TextProblem(text, maxSemanticVersion)
}

// versionNumbers returns the three numbers that a version starts with, or nil.
func versionNumbers(text string) []int {
	n := make([]int, 3)
	if _, err := fmt.Sscanf(text, "%d.%d.%d", &n[0], &n[1], &n[2]); err != nil {
		return nil
	}
	return n
}
