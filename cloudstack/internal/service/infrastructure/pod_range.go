package infrastructure

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// managedRange returns the range that shares an end with the arguments, or else the pod's first. It is zero if the pod
// has none.
func managedRange(pod *cloudstack.Pod, d tf.Getter) cloudstack.PodIpranges {
	if len(pod.Ipranges) == 0 {
		return cloudstack.PodIpranges{}
	}
	at := slices.IndexFunc(pod.Ipranges, func(r cloudstack.PodIpranges) bool {
		return r.Startip == tf.Get[string](d, "start_ip") || r.Endip == tf.Get[string](d, "end_ip")
	})
	return pod.Ipranges[max(at, 0)]
}

// A readdressing changes the subnet and the range of a pod, which the server does with separate commands. Each of them
// demands that the range lies in the subnet.
type readdressing struct {
	client *api.Client
	pod    *cloudstack.Pod
	// old is the range as the server has it, and wanted holds the parameters of the new subnet and range.
	old    cloudstack.PodIpranges
	wanted api.Params
}

func readdressPod(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	pod, err := pods.Get(ctx, c, d.Id())
	if err != nil {
		return err
	}
	r := readdressing{c, pod, managedRange(pod, tf.Old(d)), spanParameters.given(d)}
	from := spanOf(func(key string) string { return r.earlier()[spanParameters[key]] })
	to := spanOf(textsOf(d))
	var steps []func(context.Context, api.Params) error
	movable := r.old.Startip != "" && movesCleanly(pod.Ipranges, r.old, r.wanted["startip"], r.wanted["endip"])
	switch {
	case movable && from.in(to).check() == nil:
		steps = append(steps, r.setSubnet, r.moveRange)
	case movable && to.in(from).check() == nil:
		steps = append(steps, r.moveRange, r.setSubnet)
	default:
		steps = append(steps, r.deleteRange, r.setSubnet, r.addRange)
	}
	return api.FinishOrUndo(ctx, func(ctx context.Context) error {
		for _, step := range steps {
			if err := step(ctx, r.wanted); err != nil {
				return err
			}
		}
		return nil
	}, r.restoreRange)
}

func (r readdressing) earlier() api.Params {
	return api.Params{
		"gateway": r.pod.Gateway, "netmask": r.pod.Netmask, "startip": r.old.Startip, "endip": r.old.Endip,
	}
}

// movesCleanly reports whether the server can move a range in one step. It replaces the old ends in the text of all
// ranges, so that moving an end from 10.0.0.20 also damages 10.0.0.200.
func movesCleanly(all []cloudstack.PodIpranges, moved cloudstack.PodIpranges, start, end string) bool {
	for _, r := range all {
		stored := r.Startip + "-" + r.Endip + "-"
		right := stored
		if r == moved {
			right = start + "-" + end + "-"
		}
		if strings.ReplaceAll(strings.ReplaceAll(stored, moved.Startip+"-", start+"-"), moved.Endip, end) != right {
			return false
		}
	}
	return true
}

func (r readdressing) setSubnet(ctx context.Context, to api.Params) error {
	return changePod(ctx, r.client, r.pod.Id, api.Params{"gateway": to["gateway"], "netmask": to["netmask"]})
}

func (r readdressing) moveRange(ctx context.Context, to api.Params) error {
	if to["startip"] == r.old.Startip && to["endip"] == r.old.Endip {
		return nil
	}
	p := api.SDK.Pod.NewUpdatePodManagementNetworkIpRangeParams(r.old.Endip, r.old.Startip, r.pod.Id)
	p.SetNewstartip(to["startip"])
	p.SetNewendip(to["endip"])
	return r.client.Exec(ctx, api.Build(api.SDK.Pod.UpdatePodManagementNetworkIpRange, p))
}

func (r readdressing) deleteRange(ctx context.Context, _ api.Params) error {
	if r.old.Startip == "" {
		return nil
	}
	p := api.SDK.Pod.NewDeleteManagementNetworkIpRangeParams(r.old.Endip, r.pod.Id, r.old.Startip, r.old.Vlanid)
	return r.client.Exec(ctx, api.Build(api.SDK.Pod.DeleteManagementNetworkIpRange, p))
}

func (r readdressing) addRange(ctx context.Context, to api.Params) error {
	p := api.SDK.Pod.NewCreateManagementNetworkIpRangeParams(to["gateway"], to["netmask"], r.pod.Id, to["startip"])
	p.SetEndip(to["endip"])
	tf.SetGiven(p.SetVlan, r.old.Vlanid)
	tf.SetGiven(p.SetForsystemvms, r.old.Forsystemvms == "1")
	return r.client.Exec(ctx, api.Build(api.SDK.Pod.CreateManagementNetworkIpRange, p))
}

// restoreRange gives the pod its subnet and range back, if the range was deleted and the new one was refused.
func (r readdressing) restoreRange(ctx context.Context) error {
	now, err := pods.Get(ctx, r.client, r.pod.Id)
	if err != nil || len(now.Ipranges) >= len(r.pod.Ipranges) {
		return err
	}
	if err := r.setSubnet(ctx, r.earlier()); err != nil {
		return err
	}
	return r.addRange(ctx, r.earlier())
}
