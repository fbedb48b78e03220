package infrastructure

import (
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/systemvm"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Pod is the cloudstack_pod resource.
func Pod() *schema.Resource {
	return tf.Resource{
		Description: "A pod, which is a group of clusters that share one management subnet. Only root admins may " +
			"manage it.\n\nSystem VMs take their management addresses from the pod's range. The range and the subnet " +
			"change in place, as long as they keep the addresses that are in use. Further ranges that were added " +
			"outside Terraform are left alone.",
		Kind: kinds.Pod, Needs: []tf.Need{zoneNeed}, Timeout: timeout,
		Schema: tf.Schema{
			"name":    tf.RequiredText("Name of the pod. It must be unique in the zone."),
			"zone_id": parentID("cloudstack_zone", "ID of the zone."),
			"gateway": tf.Required(ipv4("Gateway of the management subnet.")),
			"netmask": tf.Required(netmask("Netmask of the management subnet.")),
			"start_ip": tf.Required(ipv4("First address for system VMs. Keep the addresses of hosts outside " +
				"the range.")),
			"end_ip": tf.OrComputed(ipv4("Last address for system VMs. If you leave this out, the range goes up to " +
				"the gateway or to the end of the subnet.")),
			"allocation_state": tf.OrComputed(tf.Choice("Whether the pod takes new instances: `Enabled` or "+
				"`Disabled`. If you leave this out, a new pod is enabled, and an existing pod keeps "+
				"its state.", enabled, disabled)),
		},
		Create: createPod, Read: readPod, Update: updatePod, Delete: deletePod, Import: tf.Import(kinds.Pod),
		Plan: planPod,
	}.Build()
}

func planPod(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	config := tf.ConfigOf(d)
	if d.Id() != "" && !tf.Changing(d, "gateway", "netmask", "start_ip", "end_ip") {
		return nil
	}
	wanted := spanOf(config.String)
	if err := wanted.check(); err != nil || config.Given("end_ip") {
		return err
	}
	if !wanted.subnet.IsValid() || !wanted.first.IsValid() {
		return d.SetNewComputed("end_ip")
	}
	if wanted.last = address(tf.StateOf(d).String("end_ip")); wanted.last.IsValid() && wanted.check() == nil {
		return nil
	}
	return d.SetNew("end_ip", wanted.widest().String())
}

func createPod(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Pod.NewCreatePodParams(tf.Get[string](d, "name"), tf.Get[string](d, "zone_id"))
	tf.SetGiven(p.SetAllocationstate, stateOf(d, "allocation_state"))
	create := func() error {
		_, err := tf.Create(ctx, d, m, api.Creation[cloudstack.Pod]{
			Kind: pods, Request: api.Build(api.SDK.Pod.CreatePod, p).With(spanParameters.given(d)),
		})
		return err
	}
	return alone(ctx, m, tf.Get[string](d, "zone_id"), func() error { return despiteDeadlocks(ctx, create) })
}

func readPod(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	pod, err := pods.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return tf.Set(d, flattenPod(pod, managedRange(pod, d)))
}

func updatePod(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if d.HasChanges("gateway", "netmask", "start_ip", "end_ip") {
		readdress := func() error { return readdressPod(ctx, d, m.Client) }
		if err := alone(ctx, m, tf.Get[string](d, "zone_id"), readdress); err != nil {
			return err
		}
	}
	if !d.HasChanges("name", "allocation_state") {
		return nil
	}
	params := parameters{"name": "name"}.changed(d)
	if d.HasChange("allocation_state") {
		params["allocationstate"] = stateOf(d, "allocation_state")
	}
	return changePod(ctx, m.Client, d.Id(), params)
}

func changePod(ctx context.Context, c *api.Client, id string, params api.Params) error {
	return c.Exec(ctx, api.Build(api.SDK.Pod.UpdatePod, api.SDK.Pod.NewUpdatePodParams(id)).With(params).Repeatable())
}

func deletePod(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	inPod := api.Params{"podid": d.Id()}
	err := refuseWhileUsed(ctx, m, fmt.Sprintf("pod %q", tf.Get[string](d, "name")), func() ([]string, error) {
		return namesOf(ctx, m.Client, kinds.Cluster, inPod)
	})
	if err != nil {
		return err
	}
	return alone(ctx, m, tf.Get[string](d, "zone_id"), func() error {
		return systemvm.Without(ctx, m.Client, inPod, nil, func() error {
			return m.Client.Exec(ctx, api.Build(api.SDK.Pod.DeletePod, api.SDK.Pod.NewDeletePodParams(d.Id())))
		})
	})
}

func flattenPod(pod *cloudstack.Pod, addresses cloudstack.PodIpranges) tf.Values {
	return tf.Values{
		"name": pod.Name, "zone_id": pod.Zoneid, "gateway": pod.Gateway, "netmask": pod.Netmask,
		"start_ip": addresses.Startip, "end_ip": addresses.Endip, "allocation_state": pod.Allocationstate,
	}
}
