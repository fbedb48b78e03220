package vpn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A connection leaves out the pre-shared key that the server sends with it, so that no filter or error can show it.
type connection struct {
	ID                string `json:"id"`
	GatewayID         string `json:"s2svpngatewayid"`
	CustomerGatewayID string `json:"s2scustomergatewayid"`
	PublicIP          string `json:"publicip"`
	Gateway           string `json:"gateway"`
	CIDRList          string `json:"cidrlist"`
	IKEPolicy         string `json:"ikepolicy"`
	ESPPolicy         string `json:"esppolicy"`
	IKEVersion        string `json:"ikeversion"`
	State             string `json:"state"`
	Passive           bool   `json:"passive"`
	Created           string `json:"created"`
	Account           string `json:"account"`
	Domain            string `json:"domain"`
	DomainID          string `json:"domainid"`
	Project           string `json:"project"`
	ProjectID         string `json:"projectid"`
}

// missedRouter reports whether a state means that the router did not take the connection's settings. The server never
// tries again by itself. Disconnected is no such state: it only says that the remote end does not answer.
func missedRouter(state string) bool { return state == "Error" || state == "Pending" }

// Connection is the cloudstack_vpn_connection resource.
func Connection() *schema.Resource {
	return tf.Resource{
		Description: "A site-to-site VPN: an IPsec tunnel from a VPC to a remote network. Both gateways must have " +
			"the same owner. The ACL list of a tier must also allow the traffic of the remote network.\n\n" +
			"The apply does not wait for the tunnel to come up, because that depends on the remote end.",
		Schema: tf.Merge(tf.ProjectSchema(), connectionAttributes(), tf.Schema{
			"vpn_gateway_id":      rulelist.ParentSchema("VPN gateway", "cloudstack_vpn_gateway"),
			"customer_gateway_id": rulelist.ParentSchema("customer gateway", "cloudstack_vpn_customer_gateway"),
			"passive": {
				Type: schema.TypeBool, Optional: true, Computed: true, ForceNew: true,
				Description: "If true, the VPC waits for the remote end to open the tunnel. Otherwise the VPC opens " +
					"it. Between two VPCs, make exactly one end passive.",
			},
		}),
		Kind: kinds.VPNConnection,
		Needs: []tf.Need{
			tf.ProjectNeed, {Path: "vpn_gateway_id", Kind: kinds.VPNGateway, Ownership: tf.SameOwner},
			{Path: "customer_gateway_id", Kind: kinds.VPNCustomerGateway},
		},
		Create: createConnection, Read: readConnection, Delete: deleteConnection,
		Import: tf.Import(kinds.VPNConnection), Plan: planConnection, Timeout: defaultTimeout,
	}.Build()
}

func connectionAttributes() tf.Schema {
	return tf.Schema{
		"public_ip": tf.ComputedText("The public address of the VPC's end."),
		"gateway":   tf.ComputedText("The address of the remote end."),
		"state": tf.ComputedText("State of the tunnel: `Connecting`, `Connected` or `Disconnected`. " +
			"`Error` and `Pending` mean that the router did not take the settings. An apply of the " +
			"`cloudstack_vpn_connection` resource then replaces the connection."),
	}
}

// ConnectionSource is the cloudstack_vpn_connection data source.
func ConnectionSource() *schema.Resource {
	id := func(description, resource string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeString, Description: description, ValidateDiagFunc: tf.UUID("Use the id of a " + resource),
		}
	}
	return datasource.Source[connection]{
		Kind: connections, Keys: map[string]string{"s2s_vpn_gateway_id": "", "s2s_customer_gateway_id": ""},
		Attributes: tf.Merge(connectionAttributes(), tf.Schema{
			"s2s_vpn_gateway_id":      id("ID of the VPN gateway.", "cloudstack_vpn_gateway"),
			"s2s_customer_gateway_id": id("ID of the customer gateway.", "cloudstack_vpn_customer_gateway"),
			"passive":                 tf.Computed(schema.TypeBool, "Whether the VPC waits for the remote end."),
		}),
		Name: func(c *connection) string { return c.PublicIP + " to " + c.Gateway },
		Flatten: func(c *connection) tf.Values {
			return tf.Merge(flattenConnection(c), tf.Values{
				"id": c.ID, "s2s_vpn_gateway_id": c.GatewayID, "s2s_customer_gateway_id": c.CustomerGatewayID,
			})
		},
	}.Singular("Finds one site-to-site VPN connection.")
}

func flattenConnection(c *connection) tf.Values {
	return tf.Values{"public_ip": c.PublicIP, "gateway": c.Gateway, "state": c.State, "passive": c.Passive}
}

func planConnection(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	if d.Id() == "" || !missedRouter(tf.StateOf(d).String("state")) {
		return nil
	}
	return errors.Join(d.SetNewComputed("state"), d.ForceNew("state"))
}

func createConnection(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	gatewayID, customerID := tf.Get[string](d, "vpn_gateway_id"), tf.Get[string](d, "customer_gateway_id")
	// The server compares the remote ranges with those of the gateway's other connections, and holds no lock for that.
	unlock, err := m.Client.Lock(ctx, "VPN gateway "+gatewayID)
	if err != nil {
		return err
	}
	defer unlock()
	p := api.SDK.VPN.NewCreateVpnConnectionParams(customerID, gatewayID)
	p.SetPassive(tf.Get[bool](d, "passive"))
	_, err = tf.Create(ctx, d, m, api.Creation[connection]{
		Kind: connections, Request: api.Build(api.SDK.VPN.CreateVpnConnection, p), Async: true, Filters: owner.Scope(),
		Matches: func(c *connection) bool { return c.GatewayID == gatewayID && c.CustomerGatewayID == customerID },
	})
	if api.Refused(err, api.CodeInvalid, "same account's VPN gateway") {
		return fmt.Errorf("%w. Give the customer gateway the same project as the VPC", err)
	}
	return err
}

func readConnection(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	c, err := tf.Fetch(ctx, d, m, connections)
	if err != nil {
		return err
	}
	ends := tf.Values{"vpn_gateway_id": c.GatewayID, "customer_gateway_id": c.CustomerGatewayID}
	return tf.Set(d, tf.Merge(ends, flattenConnection(c), tf.FlattenProject(d, c.ProjectID, c.Project)))
}

func resetIfMissed(ctx context.Context, client *api.Client, c *connection) error {
	if !missedRouter(c.State) {
		return nil
	}
	p := api.SDK.VPN.NewResetVpnConnectionParams(c.ID)
	if err := client.Exec(ctx, api.Build(api.SDK.VPN.ResetVpnConnection, p)); err != nil {
		return fmt.Errorf("the router has not taken the settings of the VPN connection %s. "+
			"Check that the VPC's router is running, and apply again: %w", c.ID, err)
	}
	return nil
}

func deleteConnection(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.VPN.NewDeleteVpnConnectionParams(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.VPN.DeleteVpnConnection, p))
}

// connectionsOf returns the connections that have the gateway or customer gateway with this ID at one end.
func connectionsOf(ctx context.Context, client *api.Client, id, projectID string) ([]*connection, error) {
	all, err := connections.ListWithHidden(ctx, client, tf.Owner{ProjectID: projectID}.Scope())
	isOther := func(c *connection) bool { return c.GatewayID != id && c.CustomerGatewayID != id }
	return slices.DeleteFunc(all, isOther), err
}

// nameConnections adds the connections to the server's refusal to delete one of their ends.
func nameConnections(ctx context.Context, d *schema.ResourceData, m *tf.Meta, refusal error) error {
	if !api.Refused(refusal, 0, "still related VPN connections") {
		return refusal
	}
	using, _ := connectionsOf(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if len(using) == 0 {
		return refusal
	}
	names := make([]string, len(using))
	for i, c := range using {
		names[i] = fmt.Sprintf("%s to %s (%s)", c.PublicIP, c.Gateway, c.ID)
	}
	return fmt.Errorf("the gateway is still used by these VPN connections: %s. Delete them first. The server said: %w",
		tf.Enumerate(names), refusal)
}
