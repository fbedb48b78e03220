// Package snapshotted explains what the server refuses to do to an instance that has instance snapshots.
package snapshotted

import (
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Caused reports whether the server refused something because of an instance's snapshots.
func Caused(err error) bool { return api.Refused(err, 0, "Instance Snapshots", "VM snapshots") }

// Explain adds the names of the instance's snapshots to a refusal that they caused, and returns other errors as they
// are. projectID is the instance's project, or "".
func Explain(ctx context.Context, c *api.Client, err error, instanceID, projectID string) error {
	if instanceID == "" || !Caused(err) {
		return err
	}
	filters := tf.InProject(projectID).With(api.Params{"virtualmachineid": instanceID, "listall": "true"})
	// If this list fails, the server's own words have to do.
	snapshots, _ := api.ListerOf[cloudstack.VMSnapshot](kinds.InstanceSnapshot).List(ctx, c, filters)
	if len(snapshots) == 0 {
		return err
	}
	names := make([]string, len(snapshots))
	for i, s := range snapshots {
		names[i] = fmt.Sprintf("%q (%s)", s.Displayname, s.Id)
	}
	return fmt.Errorf("%w\n\nThe instance %q has these instance snapshots: %s. Delete them, and then apply again",
		err, snapshots[0].Virtualmachinename, tf.Enumerate(names))
}
