package rulelist

import (
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// ChangeMembers makes the wanted instances the members of a public or an internal load balancer. It adds the new ones
// before it removes the old ones. Both lists are sorted, and exec sends a request.
func ChangeMembers(balancerID string, present, wanted []string, exec func(api.Request) error) error {
	if joining := without(wanted, present); len(joining) > 0 {
		p := api.SDK.LoadBalancer.NewAssignToLoadBalancerRuleParams(balancerID)
		p.SetVirtualmachineids(joining)
		if err := exec(api.Build(api.SDK.LoadBalancer.AssignToLoadBalancerRule, p)); err != nil {
			return err
		}
	}
	leaving := without(present, wanted)
	if len(leaving) == 0 {
		return nil
	}
	p := api.SDK.LoadBalancer.NewRemoveFromLoadBalancerRuleParams(balancerID)
	p.SetVirtualmachineids(leaving)
	return exec(api.Build(api.SDK.LoadBalancer.RemoveFromLoadBalancerRule, p))
}

// without returns the IDs that are not among the sorted others.
func without(ids, others []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, found := slices.BinarySearch(others, id)
		return found
	})
}
