package compute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/gputurn"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// NIC is the resource cloudstack_nic.
func NIC() *schema.Resource {
	return tf.Resource{
		Description: "An additional NIC of an instance. It can be added while the instance runs. An instance can " +
			"have only one NIC in each network.",
		Schema: tf.Schema{
			"virtual_machine_id": instanceIDArgument(),
			"network_id": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_network")),
				Description:      "ID of the network.",
			},
			"ip_address":  ipv4Argument("IPv4 address."),
			"mac_address": macArgument(),
			"ip6_address": tf.ComputedText("IPv6 address, if the network has IPv6."),
		},
		Needs: []tf.Need{
			{Path: "virtual_machine_id", Kind: kinds.Instance}, {Path: "network_id", Kind: kinds.Network},
		},
		Create: createNIC, Read: readNIC, Delete: deleteNIC, Timeout: nicTimeout,
		Import: importFromInstance("NIC", func(n cloudstack.Nic, id string) bool { return n.Id == id }),
		List:   nicListing,
	}.Build()
}

func instanceIDArgument() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Required: true, ForceNew: true,
		ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_instance")),
		Description:      "ID of the instance.",
	}
}

func createNIC(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	instanceID, networkID := tf.Get[string](d, "virtual_machine_id"), tf.Get[string](d, "network_id")
	inNetwork := func(n cloudstack.Nic) bool { return n.Networkid == networkID }
	unlock, err := lockInstance(ctx, m.Client, instanceID)
	if err != nil {
		return err
	}
	defer unlock()
	vm, err := settledInstance(ctx, m.Client, instanceID, "")
	if err != nil {
		return err
	}
	if n, found := findNIC(vm, inNetwork); found {
		return fmt.Errorf("instance %q already has a NIC in network %q, and can have only one. To manage it here, "+
			"import it, with this resource's name for NAME:\n\n  terraform import cloudstack_nic.NAME %s",
			vm.Name, n.Networkname, n.Id)
	}
	p := api.SDK.VirtualMachine.NewAddNicToVirtualMachineParams(networkID, instanceID)
	tf.SetGiven(p.SetIpaddress, cleanIP(tf.Get[string](d, "ip_address")))
	tf.SetGiven(p.SetMacaddress, cleanMAC(tf.Get[string](d, "mac_address")))
	request := api.Build(api.SDK.VirtualMachine.AddNicToVirtualMachine, p)
	job, result, err := gputurn.Run(ctx, m.Client, gpuPoolOf(vm), request)
	if job == nil {
		return err
	}
	if err != nil && ctx.Err() != nil {
		result, err = job.WaitOut(ctx) // Only the job's result names the NIC.
	}
	vm, undecoded := api.Decode[instance](result, instances.Key)
	if undecoded == nil {
		if n, found := findNIC(vm, inNetwork); found {
			d.SetId(n.Id)
			err = cmp.Or(err, notKept(vm, droppedFromNIC(tf.ConfigOf(d), n)))
		}
	}
	if err == nil && d.Id() == "" {
		return errors.Join(errors.New("the server added the NIC but did not report it. Import it by its ID"), undecoded)
	}
	return err
}

// hostingNIC returns the NIC that matches in the resource's instance, or [tf.ErrGone].
func hostingNIC(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, match func(cloudstack.Nic) bool,
) (cloudstack.Nic, error) {
	vm, err := liveInstance(ctx, m.Client, tf.Get[string](d, "virtual_machine_id"), "")
	if err != nil {
		return cloudstack.Nic{}, err
	}
	n, found := findNIC(vm, match)
	if !found {
		return n, tf.ErrGone
	}
	return n, nil
}

func readNIC(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	n, err := hostingNIC(ctx, d, m, func(n cloudstack.Nic) bool { return n.Id == d.Id() })
	if err != nil {
		return err
	}
	return tf.Set(d, flattenInterface(n))
}

func deleteNIC(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	instanceID := tf.Get[string](d, "virtual_machine_id")
	unlock, err := lockInstance(ctx, m.Client, instanceID)
	if err != nil {
		return err
	}
	defer unlock()
	vm, err := liveInstance(ctx, m.Client, instanceID, "")
	if err != nil {
		return err
	}
	n, found := findNIC(vm, func(n cloudstack.Nic) bool { return n.Id == d.Id() })
	if !found {
		return tf.ErrGone
	}
	if n.Isdefault {
		return fmt.Errorf("NIC %s is the default NIC of its instance, which cannot be removed. Make another the "+
			"default, or take this one out of the state with terraform state rm", n.Id)
	}
	p := api.SDK.VirtualMachine.NewRemoveNicFromVirtualMachineParams(d.Id(), instanceID)
	request := api.Build(api.SDK.VirtualMachine.RemoveNicFromVirtualMachine, p)
	_, _, err = gputurn.Run(ctx, m.Client, gpuPoolOf(vm), request)
	if vm.Gpucardname != "" && !isUp(vm) && api.Refused(err, api.CodeInternal) {
		return fmt.Errorf("%w. CloudStack cannot remove a NIC from a stopped instance that has GPUs. Start the "+
			"instance %q first. If you are destroying the instance too, you can instead take the NIC out of the "+
			"state with terraform state rm", err, vm.Name)
	}
	return err
}

// importFromInstance imports by ID something that the server lists only under its instance, which is searched for.
func importFromInstance(noun string, holds func(n cloudstack.Nic, id string) bool) tf.Operation {
	return func(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
		project, id, _ := tf.SplitImportID(d.Id())
		if id = strings.ToLower(id); !api.IsUUID(id) {
			return fmt.Errorf("cannot import %q. The accepted forms are ID and PROJECT/ID, where ID is the UUID of "+
				"the %s", d.Id(), noun)
		}
		scopes := []api.Params{{"projectid": "-1"}, {}}
		if project != "" {
			projectID, err := lookup.ID(ctx, m.Client, kinds.Project, project, nil)
			if err != nil {
				return err
			}
			scopes = []api.Params{tf.InProject(projectID)}
		}
		for _, scope := range scopes {
			found, err := instances.ListOnce(ctx, m.Client,
				scope.With(api.Params{"listall": "true", "details": "nics", "userdata": "false"}))
			if err != nil {
				return err
			}
			for _, vm := range found {
				if slices.ContainsFunc(vm.Nic, func(n cloudstack.Nic) bool { return holds(n, id) }) {
					d.SetId(id)
					return tf.Set(d, tf.Values{"virtual_machine_id": vm.Id})
				}
			}
		}
		return fmt.Errorf("cannot import %q: no instance that the caller sees has a %s with that ID", d.Id(), noun)
	}
}
