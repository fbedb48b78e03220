package kubernetes

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// passingStates are those in which a job is at work on a cluster and the server refuses another.
var passingStates = []string{"Created", "Starting", "Stopping", "Scaling", "ScalingStoppedCluster", "Upgrading", "Recovering", "Importing", "RemovingNodes"}

// lockOwner makes the cluster jobs of one owner take turns. They share a temporary right to the system VM template,
// which the first to end withdraws from the rest. Clusters outside projects count as having one owner, because the
// caller's own account can be written in several ways.
func lockOwner(ctx context.Context, c *api.Client, projectID string) (unlock func(), err error) {
	if projectID == "" {
		return c.Lock(ctx, "the Kubernetes clusters outside projects")
	}
	return c.Lock(ctx, "the Kubernetes clusters of project "+projectID)
}

// A turn is the time in which one resource may run jobs on its cluster.
type turn struct {
	d      *schema.ResourceData
	client *api.Client
	// cluster is as the last job left it.
	cluster *cluster
	end     func()
}

// takeTurn waits for the owner's other clusters, and then for whatever job is at work on this one: the autoscaler's,
// or that of an interrupted apply.
func takeTurn(ctx context.Context, d *schema.ResourceData, c *api.Client) (*turn, error) {
	t := &turn{d: d, client: c}
	err := t.reload(ctx)
	if err != nil {
		return nil, err
	}
	if t.end, err = lockOwner(ctx, c, t.cluster.ProjectID); err != nil {
		return nil, err
	}
	if err := t.settle(ctx); err != nil {
		t.end()
		return nil, err
	}
	return t, nil
}

func (t *turn) reload(ctx context.Context) error {
	k, err := getCluster(ctx, t.d, t.client)
	if err == nil {
		t.cluster = k
	}
	return err
}

func (t *turn) settle(ctx context.Context) error {
	return api.Poll(ctx, fmt.Sprintf("the Kubernetes cluster %q to leave the state %s", t.cluster.Name, t.cluster.State), func() (bool, error) {
		err := t.reload(ctx)
		return !slices.Contains(passingStates, t.cluster.State), err
	})
}

func (t *turn) run(ctx context.Context, r api.Request) error {
	if _, err := t.client.RunJob(ctx, r); err != nil {
		return err
	}
	return t.reload(ctx)
}
