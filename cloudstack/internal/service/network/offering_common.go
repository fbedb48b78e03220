package network

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/audience"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const replacementNote = "\n\nOnly a root admin can manage offerings. CloudStack cannot change the services of an " +
	"offering, and does not delete one that is in use. To move to other services, give the offering a new name " +
	"and set `create_before_destroy`."

// builtInOfferings leaves the offerings that come with CloudStack out of a list block.
var builtInOfferings = tf.Listing{
	Keep: []tf.RowTest{tf.Unless("isdefault", "true")}, Note: "The offerings that come with CloudStack are left out.",
	NotBy: []string{"service_offering_id"},
}

// fixedFlag is the schema of a boolean that the server reports and cannot change.
func fixedFlag(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeBool, Optional: true, Computed: true, ForceNew: true, Description: description,
	}
}

func fixedChoice(description string, choices ...string) *schema.Schema {
	return tf.ForceNew(tf.OrComputed(tf.Choice(description, choices...)))
}

// offeringChoices maps the arguments with a fixed set of values to those values, as the server spells them.
var offeringChoices = map[string][]string{
	"internet_protocol": {"IPv4", "DualStack"}, "network_mode": {"NATTED", "ROUTED"},
	"routing_mode": {"Static", "Dynamic"}, "guest_ip_type": {"Isolated", "Shared", "L2"},
	"network_provider": {"NSX", "Netris"},
}

func expandChoice(d tf.Getter, key string) string {
	return tf.Chosen(d, key, offeringChoices[key]...)
}

// offeringSchema holds the arguments that network offerings and VPC offerings have in common.
func offeringSchema() tf.Schema {
	choice := func(key, description string) *schema.Schema { return fixedChoice(description, offeringChoices[key]...) }
	ids := func(source, description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeSet, Optional: true, Computed: true, Description: description,
			Elem: &schema.Schema{
				Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a " + source)),
			},
		}
	}
	return tf.Schema{
		"name": tf.RequiredText("Name of the offering. It must be unique."),
		"display_text": tf.OrComputed(tf.OptionalText(
			"Description of the offering. If you leave it out, the name is used.")),
		"enable": {
			Type: schema.TypeBool, Optional: true, Computed: true,
			Description: "Whether the offering can be chosen. If you leave this out, a new offering is disabled, and " +
				"an existing one stays as it is.",
		},
		"domain_id": ids("cloudstack_domain", "IDs of the domains that may use the offering, together with their "+
			"subdomains. With `[]`, every domain may. If you leave this out, an existing offering keeps its domains."),
		"zone_id": ids("cloudstack_zone", "IDs of the zones that have the offering. With `[]`, all zones have it. "+
			"If you leave this out, an existing offering keeps its zones."),
		"internet_protocol": choice("internet_protocol", "IP versions: `IPv4` or `DualStack`. The second needs the "+
			"setting `ipv6.offering.enabled`."),
		"network_mode": choice("network_mode", "Whether the router translates addresses (`NATTED`) or only routes "+
			"(`ROUTED`)."),
		"routing_mode":      choice("routing_mode", "How a routed offering learns routes: `Static` or `Dynamic`."),
		"specify_as_number": fixedFlag("Whether users choose the AS number. It needs NSX and dynamic routing."),
		"for_nsx":           fixedFlag("Whether NSX provides the services. CloudStack then chooses them itself."),
		"is_default":        boolAttribute("Whether the offering is built into CloudStack."),
		"service_capability_list": {
			Type: schema.TypeSet, Optional: true, Computed: true, ForceNew: true,
			Description: "Options of the services. CloudStack does not report all of them, so an import accepts the " +
				"blocks as they are written. Removing every block changes nothing.",
			Elem: &schema.Resource{Schema: tf.Schema{
				"service":          capabilityText("Name of the service, such as `SourceNat`."),
				"capability_type":  capabilityText("Name of the capability, such as `RedundantRouter`."),
				"capability_value": capabilityText("Value of the capability, such as `true`."),
			}},
		},
	}
}

func capabilityText(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
		Description: description,
	}
}

func offeringNeeds() []tf.Need {
	return []tf.Need{{Path: "domain_id", Kind: kinds.Domain}, {Path: "zone_id", Kind: kinds.Zone}}
}

func offeringReleases() map[string]api.Release {
	return map[string]api.Release{
		"for_nsx": "4.20", "network_mode": "4.20", "routing_mode": "4.20", "specify_as_number": "4.20",
	}
}

// planOfferingScope refuses a replacement that would lose a scope which the configuration does not have.
func planOfferingScope(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta, kind api.Kind) error {
	if id := tf.Replaces(ctx); id != "" && m.Client.Configured() {
		old, err := api.ListerOf[tf.Row](kind).Get(ctx, m.Client, id)
		if api.IsNotFound(err, id) {
			return nil
		}
		if err != nil {
			return err
		}
		for _, noun := range []string{"domain", "zone"} {
			if ids := tf.SplitList(old.Text(noun + "id")); len(ids) > 0 && !tf.ConfigOf(d).Has(noun+"_id") {
				return fmt.Errorf(`%[1]s_id is not set, so the replacement of the offering %[2]q would be open to `+
					`every %[1]s. Write %[1]s_id = ["%[3]s"] to keep its scope, or %[1]s_id = [] to open it`,
					noun, old.Text("name"), strings.Join(ids, `", "`))
			}
		}
	}
	return tf.KeepUnwritten(d, "domain_id", "zone_id", "supported_services", "service_provider_list")
}

type capability struct{ service, name, value string }

func capabilitiesOf(config tf.Config) (written []capability) {
	for _, block := range config.Items("service_capability_list") {
		written = append(written, capability{
			serviceName(block.String("service")), strings.TrimSpace(block.String("capability_type")),
			strings.ToLower(strings.TrimSpace(block.String("capability_value"))),
		})
	}
	return written
}

func expandCapabilities(capabilities []capability) api.Params {
	params := api.Params{}
	for i, c := range capabilities {
		entry := fmt.Sprintf("servicecapabilitylist[%d].", i)
		params[entry+"service"], params[entry+"capabilitytype"] = c.service, c.name
		params[entry+"capabilityvalue"] = c.value
	}
	return params
}

// flattenCapabilities leaves written capabilities alone, since they cannot change. An import gets the reported ones.
func flattenCapabilities(ctx context.Context, d *schema.ResourceData, reported []capability) tf.Values {
	tf.Adopt(ctx, map[string]string{"service_capability_list": ""})
	if !tf.Imported(ctx) {
		return tf.Values{"service_capability_list": d.Get("service_capability_list")}
	}
	var blocks []tf.Values
	for _, c := range reported {
		blocks = append(blocks, tf.Values{"service": c.service, "capability_type": c.name, "capability_value": c.value})
	}
	return tf.Values{"service_capability_list": blocks}
}

// expandFlags returns the written booleans. The name of each parameter is that of its argument without underscores.
func expandFlags(config tf.Config, keys ...string) api.Params {
	params := api.Params{}
	for _, key := range keys {
		if config.Has(key) {
			params[strings.ReplaceAll(key, "_", "")] = strconv.FormatBool(config.Bool(key))
		}
	}
	return params
}

// expandOffering returns the create parameters of [offeringSchema], except the capabilities.
func expandOffering(d *schema.ResourceData) api.Params {
	name := tf.Get[string](d, "name")
	params := expandFlags(tf.ConfigOf(d), "enable", "specify_as_number", "for_nsx").With(api.Params{
		"name": name, "displaytext": cmp.Or(tf.Get[string](d, "display_text"), name),
		"domainid":    strings.Join(tf.Strings(d, "domain_id"), ","),
		"zoneid":      strings.Join(tf.Strings(d, "zone_id"), ","),
		"networkmode": expandChoice(d, "network_mode"), "routingmode": expandChoice(d, "routing_mode"),
	})
	// The server refuses even IPv4, its default, for a shared or an L2 offering.
	if protocol := expandChoice(d, "internet_protocol"); protocol != "IPv4" {
		params["internetprotocol"] = protocol
	}
	// Since 4.21 the server ignores fornsx.
	if tf.Get[bool](d, "for_nsx") {
		params["provider"] = "NSX"
	}
	return api.WithoutEmpty(params)
}

// expandOfferingChanges returns the update parameters of the changed arguments of [offeringSchema].
func expandOfferingChanges(d *schema.ResourceData) api.Params {
	params := api.Params{}
	setChanged(d, "name", func(name string) { params["name"] = name })
	setChanged(d, "display_text", func(text string) { params["displaytext"] = text })
	if d.HasChange("enable") {
		params["state"] = "Disabled"
		if tf.Get[bool](d, "enable") {
			params["state"] = "Enabled"
		}
	}
	// An empty list would mean "keep".
	if d.HasChange("domain_id") {
		params["domainid"] = cmp.Or(strings.Join(tf.Strings(d, "domain_id"), ","), "public")
	}
	if d.HasChange("zone_id") {
		params["zoneid"] = cmp.Or(strings.Join(tf.Strings(d, "zone_id"), ","), "all")
	}
	return params
}

func flattenAudience(ctx context.Context, d tf.Getter, m *tf.Meta, domainIDs, zoneIDs string) (tf.Values, error) {
	domains, err := audience.Domains(ctx, m.Client, tf.Strings(d, "domain_id"), domainIDs)
	return tf.Values{"domain_id": domains, "zone_id": tf.SplitList(zoneIDs)}, err
}

// nameUsers adds the networks or VPCs to the server's refusal to delete their offering.
func nameUsers(ctx context.Context, m *tf.Meta, refusal error, users api.Kind, field, offeringID string) error {
	if !api.Refused(refusal, 0, "as its used by") {
		return refusal
	}
	scope := api.EveryOwner().With(api.Params{field: offeringID})
	rows, _ := api.ListerOf[tf.Row](users).ListWithHidden(ctx, m.Client, scope)
	var names []string
	for _, row := range rows {
		if row.Text(field) == offeringID {
			names = append(names, fmt.Sprintf("the %s %q (%s)", users.Noun, row.Text("name"), row.Text("id")))
		}
	}
	if len(names) == 0 {
		return refusal
	}
	return fmt.Errorf("the offering is still used by %s. To keep it for them only, set enable = false. "+
		"The server said: %w", tf.Enumerate(names), refusal)
}
