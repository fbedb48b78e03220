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
	members      = api.ListerOf[lookup.Row](kinds.LoadBalancerMember)
	certificates = api.ListerOf[lookup.Row](kinds.Certificate)
)

const protocolSSL = "ssl"

// LoadBalancerRule is the resource cloudstack_loadbalancer_rule.
func LoadBalancerRule() *schema.Resource {
	sources := rulelist.StringSet(sourceProblem, "CIDRs or addresses that the traffic may come from. Left out or empty, it is everywhere. "+
		"From CloudStack 4.22 on it changes in place to a list of IPv4 CIDRs. Any other change replaces the rule.")
	sources.DiffSuppressFunc = rules.SuppressWhen(func(d *schema.ResourceData) bool {
		config := tf.ConfigOf(d)
		return d.Id() != "" && config.Known("cidrlist") && rules.CIDRs(config.Strings("cidrlist")) == rules.CIDRs(tf.StateOf(d).Strings("cidrlist"))
	})
	return tf.Resource{
		Description: "Spreads the connections to one port of a public IP address over instances. It never opens the firewall: " +
			"add a `cloudstack_firewall`, or in a VPC a rule in the tier's ACL. New members join before old ones leave.",
		Schema: tf.Merge(tf.ProjectSchema(), tf.Schema{
			"name":          tf.RequiredText("Name of the rule."),
			"description":   {Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(4096), Description: "Description. Left out, it stays as it is."},
			"ip_address_id": rulelist.ParentSchema("public IP address", "cloudstack_ipaddress"),
			"network_id": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_network"),
				Description: "ID of the members' network. Defaults to the address's network, or in a VPC to the members' tier.",
			},
			"algorithm": {
				Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.OneOf("roundrobin", "leastconn", "source")),
				DiffSuppressFunc: tf.IgnoreCase, Description: "`roundrobin`, `leastconn` or `source`.",
			},
			"protocol": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.OneOf("tcp", "tcp-proxy", protocolSSL, "udp", "http"),
				DiffSuppressFunc: tf.IgnoreCase,
				Description:      "`tcp` (the default for a new rule), `tcp-proxy` or `ssl`. `udp` and `http` depend on the network's load balancer.",
			},
			"public_port":  {Type: schema.TypeInt, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(validPort), Description: "Port on the public address."},
			"private_port": {Type: schema.TypeInt, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(validPort), Description: "Port on the members."},
			"cidrlist":     sources,
			"member_ids": {
				Type: schema.TypeSet, Required: true, Description: "IDs of the instances that get the traffic.",
				Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_instance"))},
			},
			"certificate_id": {
				Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.UUID("Use the ID that uploadSslCert returned"),
				Description: "ID of the certificate with which the `ssl` protocol ends TLS.",
			},
		}),
		Create: createBalancer, Read: readBalancer, Update: updateBalancer, Delete: deleteBalancer, Plan: planBalancer, Validate: validateBalancer,
		Import: tf.Import(balancers.Kind), Timeout: defaultTimeout,
	}.Build()
}

func sourceProblem(text string) string {
	if _, err := netip.ParseAddr(strings.TrimSpace(text)); err == nil {
		return ""
	}
	return rules.CIDRProblem(text)
}

func validateBalancer(config tf.Config) diag.Diagnostics {
	if config.String("certificate_id") != "" && config.Known("protocol") && !strings.EqualFold(config.String("protocol"), protocolSSL) {
		return diag.Errorf(`certificate_id works only with protocol = "ssl". Set that, or remove the certificate`)
	}
	return nil
}

// planBalancer replaces the rule where an update may ignore the new sources, or would refuse them.
func planBalancer(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() == "" || !tf.Changing(d, "cidrlist") || !d.HasChange("cidrlist") || !m.Client.Configured() {
		return nil
	}
	order, known, err := m.Client.CompareRelease(ctx, 4, 22)
	refused := slices.ContainsFunc(tf.ConfigOf(d).Strings("cidrlist"), func(source string) bool {
		prefix, _ := netip.ParsePrefix(strings.TrimSpace(source))
		return source != "" && !prefix.Addr().Is4()
	})
	if err != nil || known && order >= 0 && !refused {
		return err
	}
	return d.ForceNew("cidrlist")
}

// protocolOf is never "": a rule that was made without a protocol fails every update that sends none.
func protocolOf(d tf.Getter) string {
	return cmp.Or(strings.ToLower(tf.Get[string](d, "protocol")), "tcp")
}

func createBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	addressID := tf.Get[string](d, "ip_address_id")
	unlock, err := rulelist.Lock(ctx, m, addressID)
	if err != nil {
		return err
	}
	defer unlock()
	ip, err := addresses.Get(ctx, m.Client, addressID)
	if err != nil {
		return err
	}
	request, err := expandBalancer(ctx, d, m, ip)
	if err != nil {
		return err
	}
	id, err := m.Client.RunCreateJob(ctx, request, "loadbalancer")
	if d.SetId(id); err != nil {
		return err
	}
	if err := assignCertificate(ctx, d, m); err != nil {
		return err
	}
	return changeMembers(ctx, d, m, nil)
}

func expandBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta, ip *cloudstack.PublicIpAddress) (api.Request, error) {
	p := api.SDK.LoadBalancer.NewCreateLoadBalancerRuleParams(strings.ToLower(tf.Get[string](d, "algorithm")),
		tf.Get[string](d, "name"), tf.Get[int](d, "private_port"), tf.Get[int](d, "public_port"))
	p.SetPublicipid(ip.Id)
	p.SetProtocol(protocolOf(d))
	p.SetOpenfirewall(false)
	p.SetDescription(cmp.Or(tf.Get[string](d, "description"), tf.Get[string](d, "name")))
	if sources := rules.CIDRs(tf.Strings(d, "cidrlist")); sources != "" {
		p.SetCidrlist(tf.SplitList(sources))
	}
	err := tf.CheckInheritedProject(d, projectOf(ip), "ip_address_id")
	networkID := tf.Get[string](d, "network_id")
	switch memberIDs := tf.Strings(d, "member_ids"); {
	case err != nil || networkID != "":
	case len(memberIDs) > 0:
		networkID, err = networkTo(ctx, m, ip, memberIDs[0], "")
	case ip.Associatednetworkid == "":
		err = errors.New("the address is not tied to a tier yet, and member_ids is empty. Set network_id to the tier")
	}
	tf.SetGiven(p.SetNetworkid, networkID)
	return api.Build(api.SDK.LoadBalancer.CreateLoadBalancerRule, p), err
}

func readBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	rule, err := balancers.GetIn(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	memberIDs, err := listIDs(ctx, m, members, api.Params{"id": d.Id()})
	if err != nil {
		return err
	}
	var certificateIDs []string
	if strings.EqualFold(rule.Protocol, protocolSSL) {
		if certificateIDs, err = listIDs(ctx, m, certificates, api.Params{"lbruleid": d.Id()}); err != nil {
			return err
		}
	}
	return tf.Set(d, tf.Merge(flattenBalancer(rule), tf.FlattenReference(d, "project", lookup.Ref{ID: rule.Projectid, Name: rule.Project}),
		tf.Values{"member_ids": memberIDs, "certificate_id": cmp.Or(certificateIDs...)}))
}

func flattenBalancer(rule *cloudstack.LoadBalancerRule) tf.Values {
	publicPort, _ := strconv.Atoi(rule.Publicport)
	privatePort, _ := strconv.Atoi(rule.Privateport)
	return tf.Values{
		"name": rule.Name, "description": rule.Description, "ip_address_id": rule.Publicipid, "network_id": rule.Networkid,
		"algorithm": rule.Algorithm, "protocol": cmp.Or(rule.Protocol, "tcp"), "public_port": publicPort, "private_port": privatePort,
		// The list is separated by spaces after a create, and by commas after an update.
		"cidrlist": tf.SplitList(strings.ReplaceAll(rule.Cidrlist, " ", ",")),
	}
}

func updateBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if d.HasChange("certificate_id") && tf.Get[string](tf.Old(d), "certificate_id") != "" {
		p := api.SDK.LoadBalancer.NewRemoveCertFromLoadBalancerParams(d.Id())
		_, err := m.Client.RunJob(ctx, api.Build(api.SDK.LoadBalancer.RemoveCertFromLoadBalancer, p))
		if err != nil && !api.Refused(err, 0, "no certificate is bound") {
			return err
		}
	}
	if d.HasChanges("name", "description", "algorithm", "protocol", "cidrlist") {
		p := api.SDK.LoadBalancer.NewUpdateLoadBalancerRuleParams(d.Id())
		p.SetName(tf.Get[string](d, "name"))
		p.SetDescription(tf.Get[string](d, "description"))
		p.SetAlgorithm(strings.ToLower(tf.Get[string](d, "algorithm")))
		p.SetProtocol(protocolOf(d))
		request := api.Build(api.SDK.LoadBalancer.UpdateLoadBalancerRule, p)
		if d.HasChange("cidrlist") {
			request = request.With(api.Params{"cidrlist": rules.CIDRs(tf.PlanOf(d).Strings("cidrlist"))})
		}
		if _, err := m.Client.RunJob(ctx, request); err != nil {
			return err
		}
	}
	if err := assignCertificate(ctx, d, m); err != nil || !d.HasChange("member_ids") {
		return err
	}
	present, err := listIDs(ctx, m, members, api.Params{"id": d.Id()})
	if err != nil {
		return err
	}
	return changeMembers(ctx, d, m, present)
}

func assignCertificate(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	id := tf.Get[string](d, "certificate_id")
	if id == "" || !d.HasChange("certificate_id") {
		return nil
	}
	p := api.SDK.LoadBalancer.NewAssignCertToLoadBalancerParams(id, d.Id())
	_, err := m.Client.RunJob(ctx, api.Build(api.SDK.LoadBalancer.AssignCertToLoadBalancer, p))
	return err
}

func changeMembers(ctx context.Context, d *schema.ResourceData, m *tf.Meta, present []string) error {
	wanted := tf.Strings(d, "member_ids")
	if joining := without(wanted, present); len(joining) > 0 {
		p := api.SDK.LoadBalancer.NewAssignToLoadBalancerRuleParams(d.Id())
		p.SetVirtualmachineids(joining)
		if _, err := m.Client.RunJob(ctx, api.Build(api.SDK.LoadBalancer.AssignToLoadBalancerRule, p)); err != nil {
			return err
		}
	}
	leaving := without(present, wanted)
	if len(leaving) == 0 {
		return nil
	}
	p := api.SDK.LoadBalancer.NewRemoveFromLoadBalancerRuleParams(d.Id())
	p.SetVirtualmachineids(leaving)
	_, err := m.Client.RunJob(ctx, api.Build(api.SDK.LoadBalancer.RemoveFromLoadBalancerRule, p))
	return err
}

func deleteBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	unlock, err := rulelist.Lock(ctx, m, tf.Get[string](d, "ip_address_id"))
	if err != nil {
		return err
	}
	defer unlock()
	p := api.SDK.LoadBalancer.NewDeleteLoadBalancerRuleParams(d.Id())
	return balancers.Delete(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"), api.Build(api.SDK.LoadBalancer.DeleteLoadBalancerRule, p))
}

// listIDs returns the sorted IDs of a list's rows.
func listIDs(ctx context.Context, m *tf.Meta, kind api.Lister[lookup.Row], filters api.Params) ([]string, error) {
	rows, err := kind.List(ctx, m.Client, filters)
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	slices.Sort(ids)
	return ids, err
}

// without returns the IDs that are not among the sorted others.
func without(ids, others []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, found := slices.BinarySearch(others, id)
		return found
	})
}
