package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/destroyed"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func deleteNetwork(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Network.NewDeleteNetworkParams(d.Id())
	err := m.Client.Exec(ctx, api.Build(api.SDK.Network.DeleteNetwork, p))
	if !api.Refused(err, api.CodeInternal, "failed to delete network") {
		return err
	}
	const delay = "CloudStack expunges it after its expunge.delay, which is a day by default"
	blockers, unlisted := listBlockers(ctx, d, m)
	if len(blockers) == 0 {
		return errors.Join(fmt.Errorf("%w. No instance that this account can see is on the network, but a destroyed "+
			"one blocks it until it is expunged. Ask an admin to expunge it, or wait: %s", err, delay), unlisted)
	}
	return fmt.Errorf("the network %q still has these instances: %s. Expunge them or take them off the network, and "+
		"try again. A destroyed instance counts until it is expunged. Ask an admin to expunge it, or wait: %s. To "+
		"avoid this, set expunge = true on a cloudstack_instance before you destroy it. The server said: %w",
		tf.Get[string](d, "name"), tf.Enumerate(blockers), delay, err)
}

type attachedInstance struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	State string `json:"state"`
}

var attachedInstances = api.ListerOf[attachedInstance](kinds.Instance.With(api.Params{"listall": "true"}))

// listBlockers names the instances on a network. Those of a shared network may be in any account or project. The
// server hides destroyed instances from plain users, so the ones that this run destroyed are added.
func listBlockers(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (blockers []string, err error) {
	for _, instance := range tf.Shared[destroyed.Instances](m).In(d.Id()) {
		blockers = append(blockers, instance+", which this run destroyed")
	}
	for _, scope := range []api.Params{nil, tf.InProject(cmp.Or(tf.Get[string](d, "project_id"), "-1"))} {
		found, unlisted := attachedInstances.List(ctx, m.Client, scope.With(api.Params{"networkid": d.Id()}))
		for _, vm := range found {
			if !slices.ContainsFunc(blockers, func(named string) bool { return strings.Contains(named, vm.ID) }) {
				blockers = append(blockers, fmt.Sprintf("%s (%s, %s)", vm.Name, vm.State, vm.ID))
			}
		}
		err = cmp.Or(err, unlisted)
	}
	slices.Sort(blockers)
	return blockers, err
}
