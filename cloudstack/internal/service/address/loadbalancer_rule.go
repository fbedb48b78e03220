package address

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var (
	balancers    = api.ListerOf[cloudstack.LoadBalancerRule](kinds.LoadBalancerRule)
	certificates = api.ListerOf[lookup.Row](kinds.Certificate)
)

const protocolSSL = "ssl"

// LoadBalancerRule is the resource cloudstack_loadbalancer_rule.
func LoadBalancerRule() *schema.Resource {
	return tf.Resource{
		Description: "Spreads the connections to one port of a public IP address over several instances. It never " +
			"opens the firewall. To let traffic in, add a `cloudstack_firewall`, or in a VPC a rule in the tier's " +
			"ACL. When the members change, the new ones join before the old ones " +
			"leave.",
		Schema: balancerSchema(), Kind: kinds.LoadBalancerRule,
		Needs: []tf.Need{
			tf.ProjectNeed,
			{Path: "ip_address_id", Kind: kinds.PublicAddress, Ownership: tf.SameOwner},
			{Path: "network_id", Kind: kinds.Network},
			{Path: "member_ids", Kind: kinds.Instance},
			{Path: "certificate_id", Kind: kinds.Certificate, Check: checkCertificate},
		},
		Create: createBalancer, Read: readBalancer, Update: updateBalancer, Delete: deleteBalancer,
		Import: tf.Import(kinds.LoadBalancerRule), Plan: planBalancer, Validate: validateBalancer,
		Timeout: defaultTimeout,
		List:    balancerListing,
	}.Build()
}

func balancerSchema() tf.Schema {
	sources := rulelist.StringSet(sourceProblem, "CIDRs or addresses that the traffic may come from. If you leave it "+
		"out or empty, traffic may come from everywhere. From CloudStack 4.22 on, a change to a list of IPv4 CIDRs is "+
		"made in place. Any other change replaces the rule.")
	sources.DiffSuppressFunc = rules.SuppressWhen(func(d *schema.ResourceData) bool {
		config := tf.ConfigOf(d)
		return d.Id() != "" && config.Known("cidrlist") &&
			rules.CIDRs(config.Strings("cidrlist")) == rules.CIDRs(tf.StateOf(d).Strings("cidrlist"))
	})
	port := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(validPort),
			Description: description,
		}
	}
	return tf.Merge(tf.ProjectSchema(), tf.Schema{
		"name": tf.RequiredText("Name of the rule."),
		"description": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(4096),
			Description: "Description of the rule. If you leave it out, a new rule uses its name, and an existing " +
				"rule keeps its description.",
		},
		"ip_address_id": rulelist.ParentSchema("public IP address", "cloudstack_ipaddress"),
		"network_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_network"),
			Description: "ID of the network that the members are in. If you leave it out, the address's network is " +
				"used, or in a VPC the members' tier.",
		},
		"algorithm": {
			Type: schema.TypeString, Required: true, DiffSuppressFunc: tf.IgnoreCase,
			ValidateDiagFunc: tf.NonZero(tf.OneOf("roundrobin", "leastconn", "source")),
			Description:      "How a member is chosen for a connection: `roundrobin`, `leastconn` or `source`.",
		},
		"protocol": {
			Type: schema.TypeString, Optional: true, Computed: true, DiffSuppressFunc: tf.IgnoreCase,
			ValidateDiagFunc: tf.OneOf("tcp", "tcp-proxy", protocolSSL, "udp", "http"),
			Description: "`tcp`, `tcp-proxy` or `ssl`. If you leave it out, a new rule uses `tcp`. `udp` and `http` " +
				"work only if the network's load balancer supports them.",
		},
		"public_port":  port("Port on the public address."),
		"private_port": port("Port on the members."),
		"cidrlist":     sources,
		"member_ids": {
			Type: schema.TypeSet, Optional: true,
			Description: "IDs of the instances that get the traffic. Leave it out or empty for a rule that has a " +
				"`cloudstack_autoscale_vm_group`. The group's instances are never listed here, and never removed.",
			Elem: &schema.Schema{
				Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_instance")),
			},
		},
		"certificate_id": {
			Type: schema.TypeString, Optional: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_ssl_certificate"),
			Description:      "ID of the TLS certificate that the load balancer presents. It needs the protocol `ssl`.",
		},
		"stickiness":   stickinessSchema(),
		"health_check": healthCheckSchema(),
	})
}

func checkCertificate(ctx context.Context, m *tf.Meta, _ tf.Config, id string, _ api.Params) error {
	_, err := certificates.List(ctx, m.Client, api.Params{"certid": id})
	if api.Refused(err, api.CodeForbidden) {
		return nil
	}
	return err
}

func sourceProblem(text string) string {
	if _, err := netip.ParseAddr(strings.TrimSpace(text)); err == nil {
		return ""
	}
	return rules.CIDRProblem(text)
}

func validateBalancer(config tf.Config) diag.Diagnostics {
	if config.String("certificate_id") != "" && config.Known("protocol") &&
		!strings.EqualFold(config.String("protocol"), protocolSSL) {
		return diag.Errorf(`certificate_id works only with protocol = "ssl". Set that, or remove the certificate`)
	}
	return append(validateStickiness(config), validateHealthCheck(config)...)
}

func planBalancer(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	return errors.Join(planSources(ctx, d, m), planFeatures(ctx, d, m))
}

// planSources replaces the rule where an update may ignore the new sources, or would refuse them.
func planSources(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() == "" || !tf.Changing(d, "cidrlist") || !d.HasChange("cidrlist") || !m.Client.Configured() {
		return nil
	}
	editable, err := m.Client.AtLeast(ctx, "4.22")
	refused := slices.ContainsFunc(tf.ConfigOf(d).Strings("cidrlist"), func(source string) bool {
		prefix, _ := netip.ParsePrefix(strings.TrimSpace(source))
		return source != "" && !prefix.Addr().Is4()
	})
	if err != nil || editable && !refused {
		return err
	}
	return d.ForceNew("cidrlist")
}

// protocolOf is never "": a rule that was made without a protocol fails every update that sends none.
func protocolOf(d tf.Getter) string {
	return cmp.Or(strings.ToLower(tf.Get[string](d, "protocol")), "tcp")
}

func createBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	b, err := lockBalancer(ctx, d, m)
	if err != nil {
		return err
	}
	defer b.unlock()
	request, err := expandBalancer(ctx, d, m, b.ip)
	if err != nil {
		return err
	}
	creation := api.Creation[cloudstack.LoadBalancerRule]{
		Kind: balancers, Request: request, Key: "loadbalancer", Async: true,
	}
	err = b.router.Write(ctx, func() error {
		_, err := tf.Create(ctx, d, m, creation)
		return err
	})
	if err != nil {
		return err
	}
	if err := b.assignCertificate(ctx, tf.Get[string](d, "certificate_id")); err != nil {
		return err
	}
	if err := b.changePolicies(ctx); err != nil {
		return err
	}
	return b.changeMembers(ctx, nil)
}

func expandBalancer(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, ip *cloudstack.PublicIpAddress,
) (api.Request, error) {
	p := api.SDK.LoadBalancer.NewCreateLoadBalancerRuleParams(strings.ToLower(tf.Get[string](d, "algorithm")),
		tf.Get[string](d, "name"), tf.Get[int](d, "private_port"), tf.Get[int](d, "public_port"))
	p.SetPublicipid(ip.Id)
	p.SetProtocol(protocolOf(d))
	p.SetOpenfirewall(false)
	p.SetDescription(cmp.Or(tf.Get[string](d, "description"), tf.Get[string](d, "name")))
	if sources := rules.CIDRs(tf.Strings(d, "cidrlist")); sources != "" {
		p.SetCidrlist(tf.SplitList(sources))
	}
	_, err := m.Owner(ctx, d)
	networkID := tf.Get[string](d, "network_id")
	switch memberIDs := tf.Strings(d, "member_ids"); {
	case err != nil || networkID != "":
	case len(memberIDs) > 0:
		networkID, err = networkTo(ctx, m, ip, memberIDs[0], "")
	case ip.Associatednetworkid == "":
		err = errors.New("the address is not tied to a tier yet, and member_ids is empty. Set network_id to the tier")
	}
	if err == nil {
		all := func(string) bool { return true }
		err = checkFeatures(ctx, m.Client, tf.PlanOf(d), cmp.Or(networkID, ip.Associatednetworkid), all)
	}
	tf.SetGiven(p.SetNetworkid, networkID)
	return api.Build(api.SDK.LoadBalancer.CreateLoadBalancerRule, p), err
}

func readBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	rule, err := tf.Fetch(ctx, d, m, balancers)
	if err != nil {
		return err
	}
	memberIDs, err := ownMembers(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	policies, err := readPolicies(ctx, d, m.Client)
	if err != nil {
		return err
	}
	var certificateIDs []string
	if strings.EqualFold(rule.Protocol, protocolSSL) {
		if certificateIDs, err = listIDs(ctx, m.Client, certificates, api.Params{"lbruleid": d.Id()}); err != nil {
			return err
		}
	}
	return tf.Set(d, tf.Merge(flattenBalancer(rule), policies,
		tf.FlattenProject(d, rule.Projectid, rule.Project),
		tf.Values{"member_ids": memberIDs, "certificate_id": cmp.Or(certificateIDs...)}))
}

func flattenBalancer(rule *cloudstack.LoadBalancerRule) tf.Values {
	publicPort, _ := strconv.Atoi(rule.Publicport)
	privatePort, _ := strconv.Atoi(rule.Privateport)
	return tf.Values{
		"name": rule.Name, "description": rule.Description, "ip_address_id": rule.Publicipid,
		"network_id": rule.Networkid, "algorithm": rule.Algorithm, "protocol": cmp.Or(rule.Protocol, "tcp"),
		"public_port": publicPort, "private_port": privatePort,
		// The list is separated by spaces after a create, and by commas after an update.
		"cidrlist": tf.SplitList(strings.ReplaceAll(rule.Cidrlist, " ", ",")),
	}
}

func deleteBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	b, err := lockBalancer(ctx, d, m)
	if err != nil {
		return err
	}
	defer b.unlock()
	p := api.SDK.LoadBalancer.NewDeleteLoadBalancerRuleParams(d.Id())
	return b.exec(ctx, api.Build(api.SDK.LoadBalancer.DeleteLoadBalancerRule, p))
}

// listIDs returns the sorted IDs of a list's rows.
func listIDs(ctx context.Context, c *api.Client, kind api.Lister[lookup.Row], filters api.Params) ([]string, error) {
	rows, err := kind.ListShared(ctx, c, filters)
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	slices.Sort(ids)
	return ids, err
}
