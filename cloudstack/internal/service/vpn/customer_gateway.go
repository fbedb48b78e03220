package vpn

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/ipv4"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type customerGateway struct {
	cloudstack.VpnCustomerGateway
	ObsoleteParameters string `json:"obsoleteparameters"`
}

// CustomerGateway is the cloudstack_vpn_customer_gateway resource.
func CustomerGateway() *schema.Resource {
	return tf.Resource{
		Description: "The remote end of a site-to-site VPN, such as the router of an office, with the IPsec " +
			"settings that both ends use. CloudStack restarts the gateway's connections after every change, " +
			"so their traffic stops for a moment.",
		Schema: customerGatewaySchema(), Kind: kinds.VPNCustomerGateway, Needs: []tf.Need{tf.ProjectNeed},
		Create: createCustomerGateway, Read: readCustomerGateway, Update: updateCustomerGateway,
		Delete: deleteCustomerGateway, Import: tf.Import(kinds.VPNCustomerGateway), Plan: planCustomerGateway,
		Timeout: defaultTimeout,
	}.Build()
}

func customerGatewaySchema() tf.Schema {
	flag := func(description string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeBool, Optional: true, Computed: true, Description: description}
	}
	// The router rounds a lifetime down to whole minutes.
	lifetime := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.Between(60, 86400),
			Description: description,
		}
	}
	key := tf.Secret("ipsec_psk", &schema.Schema{
		ValidateDiagFunc: tf.Check(keyProblem),
		Description:      "The pre-shared key. A new gateway needs one. It cannot hold a double quote or a line end.",
	})
	return tf.Merge(tf.ProjectSchema(), key, tf.Schema{
		"name": tf.RequiredText("Name of the gateway. It must be unique for its owner."),
		"gateway": {
			Type: schema.TypeString, Required: true, ForceNew: true,
			ValidateDiagFunc: tf.NonZero(tf.Check(peerProblem)), DiffSuppressFunc: samePeer,
			Description: "Public IPv4 address or DNS name of the remote end. It does not change in place, because " +
				"the router would then keep its tunnel to the old address.",
		},
		"cidr": {
			Type: schema.TypeString, Required: true,
			ValidateDiagFunc: tf.NonZero(tf.Check(rangesProblem)), DiffSuppressFunc: sameRanges,
			Description: "The IPv4 ranges of the remote network, separated by commas. They must overlap neither " +
				"each other nor a connected VPC.",
		},
		"ike_policy": policySchema(true, "Cipher, hash and Diffie-Hellman group of the key exchange, such as "+
			"`aes256-sha256;modp2048`."),
		"esp_policy": policySchema(false, "Cipher and hash of the traffic, such as `aes256-sha256`. Add a group, as "+
			"in `aes256-sha256;modp2048`, for perfect forward secrecy."),
		"ike_lifetime": lifetime("Seconds after which the key exchange is repeated. If you leave it out, a new " +
			"gateway has 86400."),
		"esp_lifetime": lifetime("Seconds after which the traffic gets new keys. If you leave it out, a new " +
			"gateway has 3600."),
		"ike_version": {
			Type: schema.TypeString, Optional: true, Computed: true,
			ValidateDiagFunc: tf.OneOf("ike", "ikev1", "ikev2"), DiffSuppressFunc: tf.IgnoreCase,
			Description: "Version of the key exchange: `ikev1`, `ikev2` or `ike`. If you leave it out, a new " +
				"gateway has `ike`, which opens a tunnel with version 2 and accepts both versions.",
		},
		"dpd":         flag("Whether dead peer detection restarts a tunnel whose remote end has stopped answering."),
		"force_encap": flag("Whether the traffic is wrapped in UDP even if there is no NAT between the ends."),
		"split_connections": flag("Whether each remote range gets a security association of its own. Some devices " +
			"need this."),
		"obsolete_parameters": tf.ComputedText("The algorithms of this gateway that the cloud's " +
			"operator has marked as obsolete. It is always empty before CloudStack 4.23."),
	})
}

// planCustomerGateway also compares the key of an imported gateway with the server's. The state has none, so any key
// would pass as unchanged. An unknown attribute makes the plan an update, which then sends the key.
func planCustomerGateway(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() == "" || !m.Client.Configured() {
		return tf.RequireSecret(d, "ipsec_psk")
	}
	config, projectID := tf.ConfigOf(d), tf.StateOf(d).String("project_id")
	if tf.Changing(d, "cidr") && !tf.Changing(d, "gateway") && config.Known("cidr") {
		refusal := checkOutsideVPCs(ctx, m.Client, d.Id(), projectID, config.String("cidr"))
		if err := tf.UnlessDrifted(ctx, d, refusal, "cidr"); err != nil {
			return err
		}
	}
	updating := tf.Changing(d, "ike_policy", "esp_policy", "ike_version")
	key := config.String("ipsec_psk")
	if config.Given("ipsec_psk_wo_version") {
		key = config.String("ipsec_psk_wo")
	}
	if key != "" && tf.Imported(ctx) {
		g, err := customerGateways.GetIn(api.Refreshing(ctx), m.Client, d.Id(), projectID)
		if err != nil {
			return err
		}
		updating = updating || g.Ipsecpsk != key
	}
	if updating {
		return d.SetNewComputed("obsolete_parameters")
	}
	return nil
}

// checkOutsideVPCs refuses ranges that would send a connected VPC's own traffic into the tunnel. The server checks
// that only when a connection is made.
func checkOutsideVPCs(ctx context.Context, client *api.Client, id, projectID, cidrs string) error {
	using, err := connectionsOf(ctx, client, id, projectID)
	if err != nil {
		return err
	}
	ranges := remoteRanges(cidrs)
	for _, c := range using {
		gateway, err := gateways.GetIn(ctx, client, c.GatewayID, projectID)
		if err != nil {
			return err
		}
		vpc, err := vpcs.GetIn(ctx, client, gateway.Vpcid, projectID)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(ranges, ipv4.Prefix(vpc.Cidr).Overlaps); at >= 0 {
			return fmt.Errorf("cidr: %s overlaps %s, the range of the connected VPC %q. List only ranges outside "+
				"the VPC", ranges[at], vpc.Cidr, vpc.Name)
		}
	}
	return nil
}

func createCustomerGateway(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	params := expandCustomerGateway(d, tf.SecretOf(d, "ipsec_psk")).With(owner.Params())
	_, err = tf.Create(ctx, d, m, api.Creation[customerGateway]{
		Kind: customerGateways, Request: api.Command("createVpnCustomerGateway", params), Async: true,
	})
	return err
}

func readCustomerGateway(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	g, err := tf.Fetch(ctx, d, m, customerGateways)
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(flattenCustomerGateway(g), tf.FlattenProject(d, g.Projectid, g.Project),
		tf.FlattenSecret(ctx, d, "ipsec_psk", g.Ipsecpsk)))
}

// updateCustomerGateway sends every setting, because the server resets those that are left out. It sends nothing if the
// server has them all, so that moving the key to its write-only form does not restart the tunnels.
func updateCustomerGateway(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	g, err := tf.Fetch(ctx, d, m, customerGateways)
	if err != nil {
		return err
	}
	ctx = api.WithSecrets(ctx, g.Ipsecpsk)
	key := g.Ipsecpsk
	if tf.SecretChanged(d, "ipsec_psk") {
		key = tf.SecretOf(d, "ipsec_psk")
	}
	if d.HasChange("cidr") {
		if err := checkOutsideVPCs(ctx, m.Client, g.Id, g.Projectid, tf.Get[string](d, "cidr")); err != nil {
			return err
		}
	}
	params := expandCustomerGateway(d, key)
	if maps.Equal(params, expandCustomerGateway(valuesOf(flattenCustomerGateway(g)), g.Ipsecpsk)) {
		return nil
	}
	err = m.Client.Exec(ctx, api.Command("updateVpnCustomerGateway", params.With(api.Params{"id": g.Id})))
	if err != nil {
		return err
	}
	// The server restarts the connections itself, but it skips pending ones and reports no failure.
	using, err := connectionsOf(ctx, m.Client, g.Id, g.Projectid)
	for _, c := range using {
		err = errors.Join(err, resetIfMissed(ctx, m.Client, c))
	}
	return tf.KeepState(err)
}

func deleteCustomerGateway(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.VPN.NewDeleteVpnCustomerGatewayParams(d.Id())
	return nameConnections(ctx, d, m, m.Client.Exec(ctx, api.Build(api.SDK.VPN.DeleteVpnCustomerGateway, p)))
}

// valuesOf lets an expand function read what a flatten function returned.
type valuesOf tf.Values

func (v valuesOf) Get(path string) any                      { return v[path] }
func (v valuesOf) GetChange(path string) (old, planned any) { return v[path], v[path] }

// expandCustomerGateway returns the parameters that a create and an update have in common.
func expandCustomerGateway(d tf.Getter, key string) api.Params {
	params := api.WithoutEmpty(api.Params{
		"name": tf.Get[string](d, "name"), "gateway": strings.TrimSpace(tf.Get[string](d, "gateway")),
		"cidrlist": expandRanges(tf.Get[string](d, "cidr")), "ipsecpsk": key,
		"ikepolicy":        expandPolicy(tf.Get[string](d, "ike_policy")),
		"esppolicy":        expandPolicy(tf.Get[string](d, "esp_policy")),
		"ikeversion":       strings.ToLower(tf.Get[string](d, "ike_version")),
		"dpd":              strconv.FormatBool(tf.Get[bool](d, "dpd")),
		"forceencap":       strconv.FormatBool(tf.Get[bool](d, "force_encap")),
		"splitconnections": strconv.FormatBool(tf.Get[bool](d, "split_connections")),
	})
	for argument, param := range map[string]string{"ike_lifetime": "ikelifetime", "esp_lifetime": "esplifetime"} {
		if seconds := tf.Get[int](d, argument); seconds > 0 {
			params[param] = strconv.Itoa(seconds)
		}
	}
	return params
}

func flattenCustomerGateway(g *customerGateway) tf.Values {
	return tf.Values{
		"name": g.Name, "gateway": g.Gateway, "cidr": g.Cidrlist, "ike_policy": g.Ikepolicy, "esp_policy": g.Esppolicy,
		"ike_lifetime": int(g.Ikelifetime), "esp_lifetime": int(g.Esplifetime), "ike_version": g.Ikeversion,
		"dpd": g.Dpd, "force_encap": g.Forceencap, "split_connections": g.Splitconnections,
		"obsolete_parameters": g.ObsoleteParameters,
	}
}
