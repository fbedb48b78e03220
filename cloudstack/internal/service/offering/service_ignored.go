package offering

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const ignoredKey = "ignored_arguments"

// discarded are arguments that the server has accepted and not stored, with the reason.
type discarded struct {
	paths  []string
	reason string
}

// discardable are the arguments that an offering of the official provider can lack. A new offering is refused in such
// a case. None of them can be updated, so a missing value is never drift.
var discardable = []discarded{
	{
		[]string{"lease_duration", "lease_expiry_action"},
		"The setting instance.lease.enabled is off on this cloud, or was off when the offering was made",
	},
	{
		[]string{"disk_storage.0.min_iops", "disk_storage.0.max_iops"},
		"It keeps them only beside customized_iops = false, which the official provider did not send",
	},
	{bounds, "An offering with a fixed size has no bounds"},
}

// trackIgnored adds the attribute that names the discarded arguments, and lets those be removed without a replacement.
func trackIgnored(attributes tf.Schema) {
	attributes[ignoredKey] = tf.ComputedText(
		"Arguments that are set but that the existing offering does not have, joined by commas. The official " +
			"provider could leave an offering so. You can remove these arguments without replacing the offering.")
	for _, group := range discardable {
		for _, path := range group.paths {
			name, _, _ := strings.Cut(path, ".")
			if argument := attributes[name]; argument != nil {
				next := argument.DiffSuppressFunc
				argument.DiffSuppressFunc = func(path, old, planned string, d *schema.ResourceData) bool {
					return d.Id() != "" && slices.Contains(ignoredIn(d), label(path)) && !tf.ConfigOf(d).Given(path) ||
						next != nil && next(path, old, planned, d)
				}
			}
		}
	}
}

func ignoredIn(d tf.Getter) []string { return tf.SplitList(tf.Get[string](tf.Old(d), ignoredKey)) }

// planIgnored plans the update that takes removed arguments out of the state, and so ends the warning.
func planIgnored(d *schema.ResourceDiff) error {
	removed := func(name string) bool { return !tf.ConfigOf(d).Given(strings.ReplaceAll(name, ".", ".0.")) }
	if slices.ContainsFunc(ignoredIn(d), removed) {
		return d.SetNewComputed(ignoredKey)
	}
	return nil
}

// keepDiscarded warns of arguments that have no effect, and leaves them in the state: reading them as unset would
// replace the offering at every apply.
func (r serviceResource) keepDiscarded(
	ctx context.Context, d *schema.ResourceData, o *serviceOffering, values tf.Values,
) {
	config, state, groups := tf.ConfigOf(d), tf.StateOf(d), discardable
	if values[linkedKey] == true && r.kind != "" {
		paths := differingFrom(flattenRootDisk(rootDiskOf(o), false), state, rootDiskPaths(state))
		groups = append([]discarded{{paths, "Its root disks take their settings from " + linkKey}}, groups...)
	}
	var all []string
	for _, group := range groups {
		var lost []string
		for _, path := range group.paths {
			parent, name := locate(values, path)
			removed := config.Has("") && !config.Given(path)
			if written, isSet := d.GetOk(path); isSet && !removed && isZero(parent[name]) {
				if block, _, nested := strings.Cut(path, ".0."); nested {
					values[block] = []tf.Values{parent}
				}
				parent[name] = written
				lost = append(lost, label(path))
			}
		}
		if len(lost) > 0 {
			tf.Warn(ctx, "CloudStack ignored "+strings.Join(lost, ", "),
				"Offering %q does not have these values. %s. Remove them, or replace the offering once the cause is "+
					"gone.",
				o.Name, group.reason)
		}
		all = append(all, lost...)
	}
	values[ignoredKey] = strings.Join(all, ",")
}
