package compute

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// SecondaryIPAddress is the resource cloudstack_secondary_ipaddress.
func SecondaryIPAddress() *schema.Resource {
	return tf.Resource{
		Description: "An additional IP address of a NIC. CloudStack reserves the address, but does not configure it " +
			"in the guest. You have to do that yourself.",
		Schema: tf.Schema{
			"virtual_machine_id": instanceIDArgument(),
			"nic_id": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
				ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_nic"),
				Description:      "ID of the NIC. If it is left out, the instance's default NIC is used.",
			},
			"ip_address": ipArgument("The address. It must be in the NIC's network.", "IP", netip.Addr.IsValid),
		},
		Needs: []tf.Need{
			{Path: "virtual_machine_id", Kind: kinds.Instance},
			{Path: "nic_id", Kind: kinds.Instance, Check: checkNIC},
		},
		Create: createSecondaryIP, Read: readSecondaryIP, Delete: deleteSecondaryIP, Timeout: nicTimeout,
		Import: importFromInstance("secondary address",
			func(n cloudstack.Nic, id string) bool { return secondaryIP(n, id) != nil }),
		List: secondaryIPListing,
	}.Build()
}

// checkNIC looks for a NIC in its instance, since the server lists NICs in no other way.
func checkNIC(ctx context.Context, m *tf.Meta, config tf.Config, id string, _ api.Params) error {
	if !config.Known("virtual_machine_id") {
		return nil
	}
	vm, err := liveInstance(ctx, m.Client, config.String("virtual_machine_id"), "")
	if errors.Is(err, tf.ErrGone) {
		return fmt.Errorf("%w NIC with ID %s, because %w", lookup.ErrMissing, id, err)
	}
	if err != nil {
		return err
	}
	_, err = chosenNIC(vm, id)
	return err
}

// chosenNIC returns the NIC with that ID, or for "" the default one.
func chosenNIC(vm *instance, id string) (cloudstack.Nic, error) {
	n, found := findNIC(vm, func(n cloudstack.Nic) bool { return n.Id == id || id == "" && n.Isdefault })
	if !found {
		return n, fmt.Errorf("%w NIC with ID %q in instance %q. Take one from the instance's nic attribute, or from "+
			"a cloudstack_nic", lookup.ErrMissing, id, vm.Name)
	}
	return n, nil
}

// secondaryIP returns the NIC's secondary address with that ID, or nil.
func secondaryIP(n cloudstack.Nic, id string) *string {
	for _, address := range n.Secondaryip {
		if address.Id == id {
			return &address.Ipaddress
		}
	}
	return nil
}

func createSecondaryIP(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	vm, err := liveInstance(ctx, m.Client, tf.Get[string](d, "virtual_machine_id"), "")
	if err != nil {
		return err
	}
	n, err := chosenNIC(vm, tf.ConfigOf(d).String("nic_id"))
	if err != nil {
		return fmt.Errorf("nic_id: %w", err)
	}
	request := api.Build(api.SDK.Nic.AddIpToNic, api.SDK.Nic.NewAddIpToNicParams(n.Id))
	request = request.With(api.WithoutEmpty(api.Params{"ipaddress": cleanIP(tf.Get[string](d, "ip_address"))}))
	// The server lists these addresses only within their instance, so the creation has no kind.
	_, err = tf.Create(ctx, d, m, api.Creation[struct{}]{Request: request, Key: "nicsecondaryip", Async: true})
	if api.Refused(err, api.CodeInternal, "Failed to assign secondary IP") {
		return fmt.Errorf("%w. The address is taken or outside network %q, or that network has none to give", err,
			n.Networkname)
	}
	return err
}

func readSecondaryIP(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	n, err := hostingNIC(ctx, d, m, func(n cloudstack.Nic) bool { return secondaryIP(n, d.Id()) != nil })
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Values{"nic_id": n.Id, "ip_address": *secondaryIP(n, d.Id())})
}

func deleteSecondaryIP(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	return m.Client.Exec(ctx, api.Build(api.SDK.Nic.RemoveIpFromNic, api.SDK.Nic.NewRemoveIpFromNicParams(d.Id())))
}
