package kubernetes

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// busyStates are the states in which a job is working on a cluster, and the server refuses another job.
var busyStates = []string{
	"Created", "Starting", "Stopping", "Scaling", "ScalingStoppedCluster", "Upgrading", "Recovering", "Importing",
	"RemovingNodes",
}

// lockOwner lets only one cluster job of an owner run at a time. The jobs share a temporary right to the system VM
// template, and the first job that ends takes it away from the others. All clusters outside projects share one lock,
// because the caller's own account can be written in several ways.
func lockOwner(ctx context.Context, c *api.Client, projectID string) (unlock func(), err error) {
	if projectID == "" {
		return c.Lock(ctx, "the Kubernetes clusters outside projects")
	}
	return c.Lock(ctx, "the Kubernetes clusters of project "+projectID)
}

// A clusterChange runs the jobs of one create, update or delete.
type clusterChange struct {
	d      *schema.ResourceData
	client *api.Client
	// cluster is as the last job left it.
	cluster *cluster
	// startPending tells that the server holds a record that the cluster has to be started.
	startPending bool
	unlock       func()
}

// beginChange waits for the owner's other clusters. It then waits for any job that is working on this cluster, such as
// one of the autoscaler or of an interrupted apply. The caller has to call unlock.
func beginChange(ctx context.Context, d *schema.ResourceData, client *api.Client) (*clusterChange, error) {
	c := &clusterChange{d: d, client: client}
	err := c.reload(ctx)
	if err != nil {
		return nil, err
	}
	if c.unlock, err = lockOwner(ctx, client, c.cluster.ProjectID); err != nil {
		return nil, err
	}
	if err := c.awaitIdle(ctx); err != nil {
		c.unlock()
		return nil, err
	}
	return c, nil
}

func (c *clusterChange) reload(ctx context.Context) error {
	k, err := getCluster(ctx, c.d, c.client)
	if err == nil {
		c.cluster = k
	}
	return err
}

func (c *clusterChange) awaitIdle(ctx context.Context) error {
	what := fmt.Sprintf("the Kubernetes cluster %q to leave the state %s", c.cluster.Name, c.cluster.State)
	return api.Poll(ctx, what, func() (bool, error) {
		err := c.reload(ctx)
		return !slices.Contains(busyStates, c.cluster.State), err
	})
}

func (c *clusterChange) run(ctx context.Context, r api.Request) error {
	if err := c.client.Exec(ctx, r); err != nil {
		return err
	}
	return c.reload(ctx)
}
