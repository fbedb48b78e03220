package address

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var forwards = api.ListerOf[cloudstack.PortForwardingRule](kinds.PortForward)

var validPort = tf.Between(1, 65535)

type forward struct {
	protocol, instanceID string
	public, private      rules.Ports
	// guestIP is "" for the instance's main address.
	guestIP   string
	secondary bool
	// networkID is "" until it is looked up, and where the address decides it.
	networkID string
	// sources is set only on a rule that was made elsewhere.
	sources string
}

// inOtherNetwork reports whether the two lead to different networks, which one address cannot do at a time.
func (f forward) inOtherNetwork(other forward) bool {
	return f.networkID != "" && other.networkID != "" && f.networkID != other.networkID
}

func (f forward) key() string {
	return fmt.Sprintf("%s %s to port %s of instance %s", f.protocol, f.public, f.private, f.instanceID)
}

func (f forward) String() string { return strings.TrimSuffix(f.key()+" at "+f.guestIP, " at ") }

// PortForward is the cloudstack_port_forward resource.
func PortForward() *schema.Resource {
	return rulelist.List[forward]{
		Description: "Forwards ports of a public IP address to instances. It never opens the firewall, so add a " +
			"`cloudstack_firewall` too, or in a VPC a rule in the tier's ACL.\n\n" +
			"Changing one `forward` leaves the others alone. Its instance, guest address and private port change in " +
			"place. If its public port changes, the new port works before the old one is removed.\n\n" +
			"An import takes every port forward of the address. " + sparesClusters,
		Parent: "ip_address_id", ParentKind: kinds.PublicAddress, Block: "forward", Holders: notSystems,
		Needs: []tf.Need{{Path: "forward.*.virtual_machine_id", Kind: kinds.Instance}},
		Schema: tf.Merge(onAddressSchema(), tf.Schema{
			"managed": rulelist.ManagedSchema("port forward of the address"),
			"forward": {
				Type: schema.TypeSet, Required: true, Elem: &schema.Resource{Schema: forwardSchema()},
				Description: "A port, or a range of ports, to forward.",
			},
		}),
		Format: rulelist.Format[forward]{
			Expand:  func(_ tf.Getter, block tf.Config) []forward { return []forward{expandForward(block)} },
			Flatten: flattenForwards, Key: forward.key, Check: checkForward,
			Computed: func(_ []forward, found []rules.Existing[forward]) tf.Values {
				return tf.Values{"uuid": found[0].ID, "is_secondary_ip": found[0].Rule.secondary}
			},
			Accepts: func(wanted, existing forward) bool {
				return wanted.guestIP == existing.guestIP || wanted.guestIP == "" && !existing.secondary
			},
			Conflicts: func(a, b forward) bool {
				return a.protocol == b.protocol && a.public.Overlaps(b.public) || a.inOtherNetwork(b)
			},
			Edits: func(wanted, existing forward) bool {
				return wanted.protocol == existing.protocol && wanted.public == existing.public &&
					!wanted.inOtherNetwork(existing)
			},
		},
		Open: openForwards,
	}.Build()
}

func forwardSchema() tf.Schema {
	port := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Required: true, ValidateDiagFunc: tf.NonZero(validPort), Description: description,
		}
	}
	endPort := func(side string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: validPort,
			Description: "The last " + side + " port of a range. The public and the private range must be the same.",
		}
	}
	instanceID := rulelist.ParentSchema("instance", "cloudstack_instance")
	instanceID.ForceNew = false
	return tf.Schema{
		"protocol": {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.OneOf("tcp", "udp")),
			Description: "`tcp` or `udp`.",
		},
		"public_port":        port("The port on the public address, or the first port of a range."),
		"private_port":       port("The port on the instance, or the first port of a range."),
		"public_end_port":    endPort("public"),
		"private_end_port":   endPort("private"),
		"virtual_machine_id": instanceID,
		"vm_guest_ip": {
			Type: schema.TypeString, Optional: true, DefaultFunc: rulelist.EmptyText, ValidateDiagFunc: validIPv4,
			Description: "The address of the instance that gets the traffic. If you leave it out, the instance's " +
				"main address in the network is used.",
		},
		"is_secondary_ip": tf.Computed(schema.TypeBool,
			"Whether the traffic goes to a secondary address of the instance."),
		"uuid": tf.ComputedText("The ID of the rule in CloudStack."),
	}
}

func expandForward(block tf.Config) forward {
	ports := func(side string) rules.Ports {
		start := block.Int(side + "_port")
		return rules.Ports{Start: start, End: cmp.Or(block.Int(side+"_end_port"), start)}
	}
	return forward{
		protocol: strings.ToLower(block.String("protocol")), instanceID: block.String("virtual_machine_id"),
		public: ports("public"), private: ports("private"),
		guestIP: block.String("vm_guest_ip"), secondary: block.Bool("is_secondary_ip"),
	}
}

func flattenForwards(existing []rules.Existing[forward]) (blocks []tf.Values) {
	for _, e := range existing {
		f := e.Rule
		block := tf.Values{
			"protocol": f.protocol, "public_port": f.public.Start, "private_port": f.private.Start,
			"virtual_machine_id": f.instanceID, "vm_guest_ip": f.guestIP, "is_secondary_ip": f.secondary, "uuid": e.ID,
		}
		if f.public.End != f.public.Start {
			block["public_end_port"], block["private_end_port"] = f.public.End, f.private.End
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func checkForward(block tf.Config) (problem string) {
	switch f := expandForward(block); {
	case f.public.End < f.public.Start:
		problem = fmt.Sprintf("public_end_port is %d, below public_port. Swap them", f.public.End)
	case (f.public.Start != f.public.End || f.private.Start != f.private.End) && f.public != f.private:
		problem = fmt.Sprintf("private_port and private_end_port give %s for the public %s, but CloudStack can "+
			"remap single ports only. Use the same range on both sides", f.private, f.public)
	}
	return problem
}

func openForwards(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, id string,
) (rulelist.Remote[forward], error) {
	ip, err := heldAddress(ctx, d, m, id)
	if err != nil {
		return rulelist.Remote[forward]{}, err
	}
	// toMain holds the rules that this operation has made for the main address of an instance.
	router, toMain := rulelist.RouterOf(m.Client, ip), map[string]bool{}
	return rulelist.Remote[forward]{
		Project: projectOf(ip), Values: flattenHolder(ip), Spare: spareClusters[forward](m, ip),
		List: func(ctx context.Context, expected ...string) ([]rules.Existing[forward], error) {
			return listForwards(ctx, m, ip, expected, toMain)
		},
		Complete: func(ctx context.Context, f forward) (_ forward, err error) {
			f.networkID, err = networkTo(ctx, m, ip, f.instanceID, f.guestIP)
			return f, err
		},
		Create: func(ctx context.Context, f forward) (string, error) {
			id, err := rulelist.Create(ctx, router, forwards, createForwardRequest(ip.Id, f))
			toMain[id] = f.guestIP == ""
			return id, err
		},
		Update: func(ctx context.Context, id string, f forward) error {
			return router.Write(ctx, func() error { return m.Client.Exec(ctx, updateForwardRequest(id, f)) })
		},
		Delete: func(ctx context.Context, e rules.Existing[forward]) error {
			p := api.SDK.Firewall.NewDeletePortForwardingRuleParams(e.ID)
			return rulelist.Delete(ctx, router, forwards, e.ID, api.Build(api.SDK.Firewall.DeletePortForwardingRule, p))
		},
	}, nil
}

func listForwards(
	ctx context.Context, m *tf.Meta, ip *cloudstack.PublicIpAddress, expected []string, toMain map[string]bool,
) ([]rules.Existing[forward], error) {
	rows, err := rulelist.ListRows(ctx, m.Client, forwards, asParent(ip), expected,
		func(row *cloudstack.PortForwardingRule) string { return row.Id })
	if err != nil {
		return nil, err
	}
	var existing []rules.Existing[forward]
	instanceOf := func(row *cloudstack.PortForwardingRule) string { return row.Virtualmachineid }
	for _, group := range rulelist.Group(rows, instanceOf) {
		var nics []nicRow
		if slices.ContainsFunc(group, func(row *cloudstack.PortForwardingRule) bool { return !toMain[row.Id] }) {
			if nics, err = nicsOf(ctx, m, group[0].Virtualmachineid); err != nil {
				return nil, err
			}
		}
		for _, row := range group {
			public, badPublic := rules.ParsePorts(row.Publicport + "-" + row.Publicendport)
			private, badPrivate := rules.ParsePorts(row.Privateport + "-" + row.Privateendport)
			if err := cmp.Or(badPublic, badPrivate); err != nil {
				return nil, fmt.Errorf("a port of the port forward %s %w", row.Id, err)
			}
			f := forward{
				protocol: strings.ToLower(row.Protocol), instanceID: row.Virtualmachineid, public: public,
				private: private,
				guestIP: row.Vmguestip, networkID: row.Networkid, sources: row.Cidrlist,
				secondary: slices.ContainsFunc(nics, func(n nicRow) bool { return n.hasSecondary(row.Vmguestip) }),
			}
			existing = append(existing,
				rules.Existing[forward]{ID: row.Id, Rule: f, Leaving: row.State == stateDeleting})
		}
	}
	return existing, nil
}

// nicsOf returns no NICs for an instance that is destroyed, which its port forwards outlive.
func nicsOf(ctx context.Context, m *tf.Meta, instanceID string) ([]nicRow, error) {
	if instanceID == "" {
		return nil, nil
	}
	vm, err := instances.Get(ctx, m.Client, instanceID)
	if api.IsNotFound(err, instanceID) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return vm.NICs, nil
}

func createForwardRequest(addressID string, f forward) api.Request {
	p := api.SDK.Firewall.NewCreatePortForwardingRuleParams(
		addressID, f.private.Start, f.protocol, f.public.Start, f.instanceID)
	p.SetPublicendport(f.public.End)
	p.SetPrivateendport(f.private.End)
	p.SetOpenfirewall(false)
	tf.SetGiven(p.SetVmguestip, f.guestIP)
	tf.SetGiven(p.SetNetworkid, f.networkID)
	if f.sources != "" {
		p.SetCidrlist(tf.SplitList(f.sources))
	}
	return api.Build(api.SDK.Firewall.CreatePortForwardingRule, p)
}

func updateForwardRequest(id string, f forward) api.Request {
	p := api.SDK.Firewall.NewUpdatePortForwardingRuleParams(id)
	p.SetVirtualmachineid(f.instanceID)
	p.SetPrivateport(f.private.Start)
	p.SetPrivateendport(f.private.End)
	tf.SetGiven(p.SetVmguestip, f.guestIP)
	return api.Build(api.SDK.Firewall.UpdatePortForwardingRule, p)
}
