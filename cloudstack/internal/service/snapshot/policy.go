package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/interval"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A policy is a snapshot policy with its zones, which cloudstack-go leaves untyped.
type policy struct {
	cloudstack.SnapshotPolicy
	Zones []lookup.Row `json:"zone"`
}

func (p *policy) intervalType() string {
	if p.Intervaltype < 0 || p.Intervaltype >= len(interval.Types) {
		return ""
	}
	return interval.Types[p.Intervaltype]
}

var (
	policies = api.ListerOf[policy](kinds.SnapshotPolicy)
	volumes  = api.ListerOf[cloudstack.Volume](kinds.Volume)
)

// Policy is the cloudstack_snapshot_policy resource.
func Policy() *schema.Resource {
	return tf.Resource{
		Description: "Takes snapshots of a volume at regular times, and keeps the newest of them. A volume can have " +
			"one policy for each interval. Destroying a policy keeps the snapshots that it has taken.",
		Schema: policySchema(), Kind: kinds.SnapshotPolicy,
		Needs:  []tf.Need{{Path: "volume_id", Kind: kinds.Volume}, {Path: "zone_ids", Kind: kinds.Zone}},
		Since:  map[string]api.Release{"zone_ids": "4.19"},
		Create: createPolicy, Read: readPolicy, Update: updatePolicy, Delete: deletePolicy, Import: importPolicy,
		Plan: planPolicy, Timeout: 15 * time.Minute, TagType: "SnapshotPolicy",
		// Before release 4.22, the server lists the policies of one volume at a time.
		List: tf.Listing{Kinds: []api.Kind{kinds.Volume}, Objects: tf.Children(kinds.SnapshotPolicy, "volumeid")},
	}.Build()
}

func policySchema() tf.Schema {
	arguments := tf.Merge(interval.Schema(), tf.Schema{
		"volume_id": {
			Type: schema.TypeString, Required: true, ForceNew: true,
			ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_disk")),
			Description: "ID of the volume. It must have been attached to an instance that has run, and it must " +
				"not be encrypted.",
		},
		"max_snaps": {
			Type: schema.TypeInt, Required: true, ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)),
			Description: "Number of snapshots to keep. With its default settings, CloudStack allows at most 8.",
		},
		"zone_ids": {
			Type: schema.TypeSet, Optional: true,
			Elem: &schema.Schema{
				Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_zone")),
			},
			Description: "IDs of the zones that get a copy of each snapshot. The volume's own zone always has one.",
		},
		"custom_id": {
			Type: schema.TypeString, Optional: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Leave it out to let CloudStack choose one"),
			Description:      "A UUID to use as the policy's ID. Only a root admin may set it.",
		},
	})
	arguments["interval_type"].ForceNew = true
	return arguments
}

func planPolicy(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	if d.Id() != "" && !tf.Changing(d, "schedule", "interval_type") {
		return nil
	}
	if err := interval.Check(config); err != nil {
		return tf.UnlessDrifted(ctx, d, err, "schedule")
	}
	volumeID := config.String("volume_id")
	if d.Id() != "" || volumeID == "" || !m.Client.Configured() || m.Client.HasWritten() {
		return nil
	}
	// The check of the needs reports a volume that cannot be read.
	rival, _ := policyOf(ctx, m.Client, volumeID, config.String("interval_type"))
	switch replaced := tf.Replaces(ctx); {
	case rival == nil || rival.Id == replaced:
	case replaced != "":
		return errSecondPolicy(rival)
	default:
		tf.Warn(ctx, "The volume has a policy for this interval",
			"Unless this plan deletes that policy first, the apply fails: %s", errSecondPolicy(rival))
	}
	return nil
}

// policyOf returns the volume's policy for an interval, or nil if it has none.
func policyOf(ctx context.Context, c *api.Client, volumeID, intervalType string) (*policy, error) {
	v, err := volumes.Get(ctx, c, volumeID)
	if err != nil {
		return nil, err
	}
	all, err := policies.List(ctx, c, policiesOf(v))
	at := slices.IndexFunc(all, func(p *policy) bool { return strings.EqualFold(p.intervalType(), intervalType) })
	if at < 0 {
		return nil, err
	}
	return all[at], nil
}

func policiesOf(v *cloudstack.Volume) api.Params {
	return tf.InProject(v.Projectid).With(api.Params{"volumeid": v.Id, "listall": "true"})
}

func errSecondPolicy(existing *policy) error {
	return fmt.Errorf("the volume %s already has a policy for the interval %s, which a second one would overwrite. "+
		"Choose another interval_type, or manage the existing policy here, with this resource's name for NAME:\n\n"+
		"  terraform import cloudstack_snapshot_policy.NAME %s",
		existing.Volumeid, existing.intervalType(), existing.Id)
}

func createPolicy(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	volumeID, intervalType := tf.Get[string](d, "volume_id"), tf.Get[string](d, "interval_type")
	unlock, err := m.Client.Lock(ctx, "snapshot policies of "+volumeID)
	if err != nil {
		return err
	}
	defer unlock()
	rival, err := policyOf(ctx, m.Client, volumeID, intervalType)
	if err != nil {
		return err
	}
	if rival != nil {
		return errSecondPolicy(rival)
	}
	// Ctrl-C must not come between the policy and the saving of its ID.
	return api.FinishOrUndo(ctx, func(ctx context.Context) error {
		if err := writePolicy(ctx, d, m, expandPolicy(d)); err != nil || tf.Get[string](d, "custom_id") == "" {
			return err
		}
		return setCustomID(ctx, d, m)
	}, nil)
}

// writePolicy creates the policy, or overwrites the one that the volume has for the interval.
func writePolicy(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, p *cloudstack.CreateSnapshotPolicyParams,
) error {
	request := api.Build(api.SDK.Snapshot.CreateSnapshotPolicy, p).Repeatable()
	written, err := api.Call[policy](ctx, m.Client, request, policies.Key)
	if err != nil {
		return explainUnusedVolume(err)
	}
	d.SetId(written.Id)
	return interval.CheckZoneKept(tf.Get[string](d, "timezone"), written.Timezone)
}

func setCustomID(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Snapshot.NewUpdateSnapshotPolicyParams()
	p.SetId(d.Id())
	p.SetCustomid(tf.Get[string](d, "custom_id"))
	updated, err := api.Call[policy](ctx, m.Client, api.Build(api.SDK.Snapshot.UpdateSnapshotPolicy, p), policies.Key)
	if err != nil {
		return fmt.Errorf("setting custom_id: %w", err)
	}
	d.SetId(updated.Id)
	return nil
}

func readPolicy(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p, err := policies.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	zoneIDs, err := flattenPolicyZones(ctx, d, m.Client, p)
	if err != nil {
		return err
	}
	tf.Adopt(ctx, map[string]string{"custom_id": p.Id})
	return tf.Set(d, tf.Merge(flattenPolicy(d, p), tf.FlattenTags(d, m, p.Tags), tf.Values{"zone_ids": zoneIDs}))
}

func updatePolicy(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChanges("schedule", "timezone", "max_snaps", "zone_ids") {
		return nil
	}
	old, err := policies.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	p := expandPolicy(d)
	// The server drops the tags that the request does not repeat, and keeps the zones unless it names one.
	if len(old.Tags) > 0 {
		p.SetTags(tf.TagMap(old.Tags))
	}
	if len(old.Zones) > 1 && len(tf.Strings(d, "zone_ids")) == 0 {
		v, err := volumes.Get(ctx, m.Client, old.Volumeid)
		if err != nil {
			return err
		}
		p.SetZoneids([]string{v.Zoneid})
	}
	return writePolicy(ctx, d, m, p)
}

func deletePolicy(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Snapshot.NewDeleteSnapshotPoliciesParams()
	p.SetId(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.Snapshot.DeleteSnapshotPolicies, p))
}

// importPolicy takes the policy's ID, or VOLUME/INTERVAL.
func importPolicy(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	given := strings.TrimSpace(d.Id())
	at := strings.LastIndex(given, "/")
	last := strings.TrimSpace(given[at+1:])
	if api.IsUUID(last) {
		d.SetId(strings.ToLower(last))
		return nil
	}
	if at < 0 || !slices.Contains(interval.Types, strings.ToUpper(last)) {
		return fmt.Errorf("cannot import %q. The accepted forms are ID, VOLUME/INTERVAL and "+
			"PROJECT/VOLUME/INTERVAL, as in checkpoints/DAILY", given)
	}
	d.SetId(given[:at])
	if err := tf.Import(kinds.Volume)(ctx, d, m); err != nil {
		return err
	}
	p, err := policyOf(ctx, m.Client, d.Id(), last)
	if err != nil {
		return err
	}
	if p == nil {
		return fmt.Errorf("cannot import %q: the volume has no policy for the interval %s", given, last)
	}
	d.SetId(p.Id)
	return nil
}

func expandPolicy(d *schema.ResourceData) *cloudstack.CreateSnapshotPolicyParams {
	p := api.SDK.Snapshot.NewCreateSnapshotPolicyParams(strings.ToUpper(tf.Get[string](d, "interval_type")),
		tf.Get[int](d, "max_snaps"), tf.Get[string](d, "schedule"), tf.Get[string](d, "timezone"),
		tf.Get[string](d, "volume_id"))
	if zoneIDs := tf.Strings(d, "zone_ids"); len(zoneIDs) > 0 {
		p.SetZoneids(zoneIDs)
	}
	return p
}

func flattenPolicy(d *schema.ResourceData, p *policy) tf.Values {
	return tf.Values{
		"volume_id": p.Volumeid, "interval_type": tf.Canonical(p.intervalType(), tf.Get[string](d, "interval_type")),
		"schedule": p.Schedule, "timezone": p.Timezone, "max_snaps": p.Maxsnaps,
	}
}

// flattenPolicyZones leaves out the volume's own zone, which the server always lists, unless it is written.
func flattenPolicyZones(ctx context.Context, d *schema.ResourceData, c *api.Client, p *policy) ([]string, error) {
	var ids, unwritten []string
	written := tf.Strings(d, "zone_ids")
	for _, zone := range p.Zones {
		if ids = append(ids, zone.ID); !slices.Contains(written, zone.ID) {
			unwritten = append(unwritten, zone.ID)
		}
	}
	switch {
	case len(unwritten) == 0:
		return ids, nil
	case len(ids) == 1:
		return nil, nil
	}
	v, err := volumes.Get(ctx, c, p.Volumeid)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == v.Zoneid && slices.Contains(unwritten, id) }), nil
}
