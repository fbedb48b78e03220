package offering

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const ignoredKey = "ignored_arguments"

// discardable are the arguments that the server can accept and not store, with the reason. None of them can be
// updated, so a missing value is never drift.
var discardable = []struct {
	paths  []string
	reason string
}{
	{[]string{"lease_duration", "lease_expiry_action"}, "Leases are off on this cloud, or were when the offering was made. Set instance.lease.enabled"},
	{[]string{"disk_storage.0.min_iops", "disk_storage.0.max_iops"}, "It keeps them only beside customized_iops = false, which the official provider did not send"},
	{bounds, "An offering with a fixed size has no bounds"},
}

// trackIgnored adds the attribute that names the discarded arguments, and lets those be removed without a replacement.
func trackIgnored(attributes tf.Schema) {
	attributes[ignoredKey] = tf.Computed(schema.TypeString,
		"Comma-separated arguments that CloudStack accepted but did not store. Removing them does not replace the offering.")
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
	if slices.ContainsFunc(ignoredIn(d), func(name string) bool { return !tf.ConfigOf(d).Given(strings.ReplaceAll(name, ".", ".0.")) }) {
		return d.SetNewComputed(ignoredKey)
	}
	return nil
}

// keepDiscarded warns of arguments that have no effect, and leaves them in the state: reading them as unset would
// replace the offering at every apply.
func keepDiscarded(ctx context.Context, d *schema.ResourceData, o *serviceOffering, values tf.Values) {
	config := tf.ConfigOf(d)
	var all []string
	for _, group := range discardable {
		var lost []string
		for _, path := range group.paths {
			holder, name := locate(values, path)
			removed := config.Has("") && !config.Given(path)
			if written, isSet := d.GetOk(path); isSet && !removed && isZero(holder[name]) {
				if block, _, nested := strings.Cut(path, ".0."); nested {
					values[block] = []tf.Values{holder}
				}
				holder[name] = written
				lost = append(lost, label(path))
			}
		}
		if len(lost) > 0 {
			tf.Warn(ctx, "CloudStack ignored "+strings.Join(lost, ", "),
				"Offering %q does not have these values. %s. Remove them, or replace the offering once the cause is gone.", o.Name, group.reason)
		}
		all = append(all, lost...)
	}
	values[ignoredKey] = strings.Join(all, ",")
}
