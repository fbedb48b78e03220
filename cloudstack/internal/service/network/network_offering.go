package network

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Offering is the resource cloudstack_network_offering.
func Offering() *schema.Resource {
	return tf.Resource{
		Description: "A network offering: the type of a network, its services and who provides them." + replacementNote,
		Schema:      networkOfferingSchema(), Kind: kinds.NetworkOffering,
		Needs: offeringNeeds(), Since: offeringReleases(),
		Create: createOffering, Read: readOffering, Update: updateOffering, Delete: deleteOffering,
		Import: tf.Import(kinds.NetworkOffering), Validate: validateOffering, Plan: planNetworkOffering,
		List: builtInOfferings,
	}.Build()
}

func networkOfferingSchema() tf.Schema {
	services := servicesSchema(completeNetworkServices, "A tier also needs `NetworkACL`. CloudStack adds `Firewall` "+
		"to `StaticNat` and `PortForwarding` outside a VPC, which shows no change.")
	return tf.Merge(offeringSchema(), services, tf.Schema{
		"guest_ip_type": {
			Type: schema.TypeString, Required: true, ForceNew: true, DiffSuppressFunc: tf.IgnoreCase,
			ValidateDiagFunc: tf.NonZero(tf.OneOf(offeringChoices["guest_ip_type"]...)),
			Description:      "Type of the networks: `Isolated`, `Shared` or `L2`.",
		},
		"traffic_type": fixedChoice("Traffic type. CloudStack supports only `Guest`.", "Guest"),
		"for_vpc": fixedFlag("Whether the offering is for the tiers of a VPC. " +
			"The service `NetworkACL` implies it."),
		"conserve_mode": fixedFlag("Whether one public address can serve several services. " +
			"If you leave it out, a new offering allows that."),
		"specify_vlan": fixedFlag("Whether a network must set `vlan`."),
		"specify_ip_ranges": fixedFlag("Whether a network has an address range from `startip` to `endip`. It is " +
			"always true for a shared offering."),
		"is_persistent": fixedFlag("Whether a network keeps its VLAN and its router while no instance runs in it."),
		"egress_default_policy": fixedFlag("Whether outgoing traffic is allowed unless a rule blocks it. With " +
			"`false`, it is blocked unless a rule allows it. If you leave this out, a new offering has `true`."),
		"network_rate": {
			Type: schema.TypeInt, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.AtLeast(-1),
			DiffSuppressFunc: zeroIsUnset,
			Description: "Bandwidth limit in Mbit/s, or -1 for none. If you leave it out, the setting " +
				"`network.throttling.rate` is used.",
		},
		"max_connections": {
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.AtLeast(1),
			DiffSuppressFunc: zeroIsUnset,
			Description: "Number of connections that the load balancer accepts at one time. " +
				"It needs the service `Lb`.",
		},
		"tags": tf.OrComputed(tf.OptionalText(
			"The tag of the physical network that carries the networks, in a zone that has several.")),
	})
}

func planNetworkOffering(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	return planOfferingScope(ctx, d, m, kinds.NetworkOffering)
}

func zeroIsUnset(_, _, planned string, d *schema.ResourceData) bool {
	return d.Id() != "" && planned == "0"
}

// validateOffering refuses what the server would refuse or ignore, so that no replacement fails half way.
func validateOffering(config tf.Config) diag.Diagnostics {
	found := validateProviders(config)
	services := newServiceMap(config.Strings("supported_services"), nil)
	guestType := tf.Canonical(config.String("guest_ip_type"), offeringChoices["guest_ip_type"]...)
	known := config.Known("supported_services") && !config.Given("for_nsx")
	notIsolated := guestType == "Shared" || guestType == "L2"
	routed := strings.EqualFold(config.String("network_mode"), "ROUTED")
	publicServices := []string{"SourceNat", "StaticNat", "PortForwarding", "Lb", "Vpn"}
	for _, rule := range []struct {
		broken  bool
		problem string
	}{
		{
			known && config.Int("max_connections") > 0 && !services.has("Lb"),
			"max_connections needs Lb in supported_services",
		},
		{
			guestType == "Shared" && config.Has("specify_ip_ranges") && !config.Given("specify_ip_ranges"),
			"specify_ip_ranges must be true for a Shared offering. Leave it out",
		},
		{
			guestType == "Isolated" && config.Bool("specify_ip_ranges") && services.has("SourceNat"),
			"specify_ip_ranges cannot be true for an Isolated offering with SourceNat. Remove one of them",
		},
		{guestType == "Shared" && config.Bool("is_persistent"), "is_persistent cannot be true for a Shared offering"},
		{
			guestType != "" && guestType != "Shared" && services.has("SecurityGroup"),
			"supported_services can have SecurityGroup only if guest_ip_type is Shared",
		},
		{
			notIsolated && config.String("network_mode") != "",
			"network_mode is only for an Isolated offering. Remove it",
		},
		{
			notIsolated && strings.EqualFold(config.String("internet_protocol"), "DualStack"),
			"internet_protocol can be DualStack only for an Isolated offering. Remove it",
		},
		{
			routed && slices.ContainsFunc(publicServices, services.has),
			"supported_services cannot have SourceNat, StaticNat, PortForwarding, Lb or Vpn if network_mode is ROUTED",
		},
	} {
		if rule.broken {
			found = append(found, diag.Errorf("%s", rule.problem)...)
		}
	}
	return found
}

// completeCapabilities adds the capabilities of Lb without which the offering would be useless or refused.
func completeCapabilities(capabilities []capability, services serviceMap) []capability {
	lacks := func(name string) bool {
		return !slices.ContainsFunc(capabilities, func(c capability) bool { return strings.EqualFold(c.name, name) })
	}
	if services["Lb"] == internalLB && lacks("LbSchemes") {
		capabilities = append(capabilities, capability{"Lb", "LbSchemes", "internal"})
	}
	if slices.ContainsFunc(capabilities, func(c capability) bool { return c.service == "Lb" }) &&
		lacks("SupportedLBIsolation") {
		capabilities = append(capabilities, capability{"Lb", "SupportedLBIsolation", "dedicated"})
	}
	return capabilities
}

func expandNetworkOffering(d *schema.ResourceData) api.Params {
	config, services := tf.ConfigOf(d), completeNetworkServices(d, servicesOf(d))
	capabilities := completeCapabilities(capabilitiesOf(config), services)
	params := expandFlags(config, "for_vpc", "conserve_mode", "specify_vlan", "specify_ip_ranges", "is_persistent",
		"egress_default_policy").With(api.Params{
		"guestiptype": expandChoice(d, "guest_ip_type"), "traffictype": "Guest", "tags": tf.Get[string](d, "tags"),
	})
	if params["guestiptype"] == "Shared" {
		params["specifyipranges"] = "true"
	}
	for key, param := range map[string]string{"network_rate": "networkrate", "max_connections": "maxconnections"} {
		if number := tf.Get[int](d, key); number != 0 {
			params[param] = strconv.Itoa(number)
		}
	}
	return tf.Merge(expandOffering(d), api.WithoutEmpty(params), services.params(), expandCapabilities(capabilities))
}

func createOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	params := expandNetworkOffering(d)
	o, err := tf.Create(ctx, d, m, api.Creation[cloudstack.NetworkOffering]{
		Kind: networkOfferings, Request: api.Command("createNetworkOffering", params),
	})
	if err != nil || params["maxconnections"] == "" || params["maxconnections"] == strconv.Itoa(o.Maxconnections) {
		return err
	}
	// A create keeps the limit only beside a capability of Lb.
	limit := api.Params{"id": d.Id(), "maxconnections": params["maxconnections"]}
	return m.Client.Exec(ctx, api.Command("updateNetworkOffering", limit).Repeatable())
}

func readOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	o, err := networkOfferings.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	scope, err := flattenAudience(ctx, d, m, o.Domainid, o.Zoneid)
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(flattenOfferingSettings(o), scope, flattenServices(d, completeNetworkServices, o.Service),
		flattenCapabilities(ctx, d, chosenCapabilities(o.Service)),
		tf.Values{"is_persistent": o.Ispersistent, "tags": keepTagList(d, o.Tags)}))
}

func keepTagList(d tf.Getter, reported string) string {
	if written := tf.Get[string](d, "tags"); tf.SameList(written, reported) {
		return written
	}
	return reported
}

// chosenCapabilities returns the reported capabilities that an offering has only if they were asked for.
func chosenCapabilities(services []service) (chosen []capability) {
	for _, s := range services {
		for _, c := range s.Capability {
			if !slices.Contains([]string{"false", "shared", "peraccount"}, c.Value) {
				chosen = append(chosen, capability{s.Name, c.Name, c.Value})
			}
		}
	}
	return chosen
}

func updateOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	params := expandOfferingChanges(d)
	setChanged(d, "tags", func(tags string) { params["tags"] = tags })
	if d.HasChange("max_connections") {
		params["maxconnections"] = strconv.Itoa(tf.Get[int](d, "max_connections"))
	}
	if len(params) == 0 {
		return nil
	}
	return m.Client.Exec(ctx, api.Command("updateNetworkOffering", params.With(api.Params{"id": d.Id()})).Repeatable())
}

func deleteOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.NetworkOffering.NewDeleteNetworkOfferingParams(d.Id())
	err := m.Client.Exec(ctx, api.Build(api.SDK.NetworkOffering.DeleteNetworkOffering, p))
	return nameUsers(ctx, m, err, kinds.Network, "networkofferingid", d.Id())
}
