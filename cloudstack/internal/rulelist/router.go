package rulelist

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Router is the virtual router of a network, or of a VPC if VPCID is set. The server sends it every change of a rule.
// While it starts or migrates, such a change fails with an error that does not say why.
type Router struct {
	Client                      *api.Client
	NetworkID, VPCID, ProjectID string

	// networks holds the states of the router's networks at the last look, and is nil before the first.
	networks []stateRow
}

// RouterOf returns the router that carries out the rules of a public address.
func RouterOf(c *api.Client, ip *cloudstack.PublicIpAddress) *Router {
	return &Router{Client: c, NetworkID: ip.Associatednetworkid, VPCID: ip.Vpcid, ProjectID: ip.Projectid}
}

type stateRow struct {
	ID    string `json:"id"`
	State string `json:"state"`
}

// maxRouterWaits is how often one write is repeated because of the router.
const maxRouterWaits = 3

// Write runs a write once the router can take it, and repeats it if the router was the reason for its failure. A create
// that fails in this way leaves its rule in the state Deleting, until the next successful write removes it. One Router
// serves all the writes of an operation, one at a time, and looks at the server only before the first.
func (r *Router) Write(ctx context.Context, write func() error) error {
	if r.NetworkID == "" && r.VPCID == "" {
		return write()
	}
	if r.networks == nil && !r.wasImplemented(ctx) {
		if _, err := r.wait(ctx, false); err != nil {
			return err
		}
	}
	for waits := 0; ; waits++ {
		err := write()
		if waits == maxRouterWaits || !api.Refused(err, api.CodeInternal) {
			return err
		}
		before := r.networks
		waited, unready := r.wait(ctx, true)
		if unready != nil {
			return fmt.Errorf("%w; then %w", err, unready)
		}
		// A network that has changed its state got its router while the write ran.
		if !waited && slices.Equal(before, r.networks) {
			return err
		}
	}
}

// wasImplemented reports whether the network had its router already when this run first asked. Then the rules of a
// whole fleet cost one look. If the router has become busy since, the write fails and is repeated.
func (r *Router) wasImplemented(ctx context.Context) bool {
	if r.VPCID != "" {
		return false
	}
	filters := tf.Owner{ProjectID: r.ProjectID}.Scope().With(api.Params{"id": r.NetworkID})
	found, _ := api.ListerOf[stateRow](kinds.Network).ListOnce(ctx, r.Client, filters) // wait reports a failure.
	if len(found) == 0 || found[0].State != "Implemented" {
		return false
	}
	r.networks = []stateRow{*found[0]}
	return true
}

// wait returns once the router is not busy. Every user can see that a network is getting its first router. Only
// admins can see the router itself, which is worth a request after a failure.
func (r *Router) wait(ctx context.Context, askRouter bool) (waited bool, err error) {
	scope, what := tf.Owner{ProjectID: r.ProjectID}.Scope(), "the router of network "+r.NetworkID
	networks, routers := api.Params{"id": r.NetworkID}, api.Params{"networkid": r.NetworkID}
	if r.VPCID != "" {
		networks, what = api.Params{"vpcid": r.VPCID}, "the router of VPC "+r.VPCID
		routers = networks
	}
	err = api.Poll(ctx, what+" to start", func() (_ bool, err error) {
		if r.networks, err = r.states(ctx, kinds.Network, scope.With(networks)); err != nil {
			return false, err
		}
		rows := r.networks
		if askRouter && !slices.ContainsFunc(rows, isBusy) {
			if rows, err = r.states(ctx, kinds.Router, scope.With(routers)); err != nil {
				return false, err
			}
		}
		busy := slices.ContainsFunc(rows, isBusy)
		waited = waited || busy
		return !busy, nil
	})
	return waited, err
}

func isBusy(row stateRow) bool {
	return row.State == "Implementing" || row.State == "Starting" || row.State == "Migrating"
}

// states returns no rows, but not nil, if the server will not show them to the caller.
func (r *Router) states(ctx context.Context, kind api.Kind, filters api.Params) ([]stateRow, error) {
	rows, err := api.ListerOf[stateRow](kind).List(ctx, r.Client, filters)
	if err != nil && !api.Refused(err, 0) {
		return nil, err
	}
	states := make([]stateRow, len(rows))
	for i, row := range rows {
		states[i] = *row
	}
	return states, nil
}
