package address

import (
	"context"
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

// A balancerChange sends the writes of one operation on a load balancer rule, each when the router can take it.
type balancerChange struct {
	d      *schema.ResourceData
	client *api.Client
	ip     *cloudstack.PublicIpAddress
	router *rulelist.Router
	unlock func()
}

// lockBalancer waits for other changes to the rules of the address. The caller has to call unlock.
func lockBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (*balancerChange, error) {
	id := tf.Get[string](d, "ip_address_id")
	unlock, err := rulelist.Lock(ctx, m, id)
	if err != nil {
		return nil, err
	}
	ip, err := addresses.GetIn(ctx, m.Client, id, tf.Get[string](d, "project_id"))
	if err != nil {
		unlock()
		return nil, err
	}
	return &balancerChange{d: d, client: m.Client, ip: ip, router: rulelist.RouterOf(m.Client, ip), unlock: unlock}, nil
}

func (b *balancerChange) exec(ctx context.Context, r api.Request) error {
	return b.router.Write(ctx, func() error { return b.client.Exec(ctx, r) })
}

func updateBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	b, err := lockBalancer(ctx, d, m)
	if err != nil {
		return err
	}
	defer b.unlock()
	if err := checkFeatures(ctx, m.Client, tf.PlanOf(d), tf.Get[string](d, "network_id"), d.HasChange); err != nil {
		return err
	}
	if d.HasChange("certificate_id") {
		err = api.FinishOrUndo(ctx, b.changeCertificate, b.restoreCertificate)
	} else {
		err = b.changeSettings(ctx)
	}
	if err == nil {
		err = b.changePolicies(ctx)
	}
	if err != nil || !d.HasChange("member_ids") {
		return err
	}
	present, err := ownMembers(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return b.changeMembers(ctx, present)
}

func (b *balancerChange) changeSettings(ctx context.Context) error {
	if !b.d.HasChanges("name", "description", "algorithm", "protocol", "cidrlist") {
		return nil
	}
	request := settingsRequest(b.d.Id(), b.d)
	if b.d.HasChange("cidrlist") {
		request = request.With(api.Params{"cidrlist": rules.CIDRs(tf.PlanOf(b.d).Strings("cidrlist"))})
	}
	return b.exec(ctx, request)
}

func settingsRequest(id string, d tf.Getter) api.Request {
	p := api.SDK.LoadBalancer.NewUpdateLoadBalancerRuleParams(id)
	p.SetName(tf.Get[string](d, "name"))
	p.SetDescription(tf.Get[string](d, "description"))
	p.SetAlgorithm(strings.ToLower(tf.Get[string](d, "algorithm")))
	p.SetProtocol(protocolOf(d))
	return api.Build(api.SDK.LoadBalancer.UpdateLoadBalancerRule, p)
}

// changeCertificate changes the settings too, because a rule can have a certificate only while its protocol is ssl.
func (b *balancerChange) changeCertificate(ctx context.Context) error {
	old, id := tf.Get[string](tf.Old(b.d), "certificate_id"), tf.Get[string](b.d, "certificate_id")
	swaps, err := b.client.AtLeast(ctx, "4.22")
	if err != nil {
		return err
	}
	// Where the server can swap two certificates in one job, a killed provider cannot leave the rule without one.
	if swaps && old != "" && id != "" {
		if err := b.changeSettings(ctx); err != nil {
			return err
		}
		return b.exec(ctx, assignRequest(id, b.d.Id()).With(api.Params{"forced": "true"}))
	}
	if old != "" {
		p := api.SDK.LoadBalancer.NewRemoveCertFromLoadBalancerParams(b.d.Id())
		err := b.exec(ctx, api.Build(api.SDK.LoadBalancer.RemoveCertFromLoadBalancer, p))
		if err != nil && !api.Refused(err, 0, "no certificate is bound") {
			return err
		}
	}
	if err := b.changeSettings(ctx); err != nil {
		return err
	}
	return b.assignCertificate(ctx, id)
}

// restoreCertificate gives a rule that was left without a certificate its old protocol and its old certificate.
func (b *balancerChange) restoreCertificate(ctx context.Context) error {
	bound, err := listIDs(ctx, b.client, certificates, api.Params{"lbruleid": b.d.Id()})
	if err != nil || len(bound) > 0 {
		return err
	}
	if b.d.HasChange("protocol") {
		if err := b.exec(ctx, settingsRequest(b.d.Id(), tf.Old(b.d))); err != nil {
			return err
		}
	}
	return b.assignCertificate(ctx, tf.Get[string](tf.Old(b.d), "certificate_id"))
}

func (b *balancerChange) assignCertificate(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	return b.exec(ctx, assignRequest(id, b.d.Id()))
}

func assignRequest(certificateID, ruleID string) api.Request {
	p := api.SDK.LoadBalancer.NewAssignCertToLoadBalancerParams(certificateID, ruleID)
	return api.Build(api.SDK.LoadBalancer.AssignCertToLoadBalancer, p)
}

// ownMembers returns the sorted IDs of a rule's members, without those that an autoscale group adds and removes.
func ownMembers(ctx context.Context, c *api.Client, ruleID string) (ids []string, err error) {
	type member struct {
		ID      string `json:"id"`
		GroupID string `json:"autoscalevmgroupid"`
	}
	rows, err := api.ListerOf[member](kinds.LoadBalancerMember).ListShared(ctx, c, api.Params{"id": ruleID})
	for _, row := range rows {
		if row.GroupID == "" {
			ids = append(ids, row.ID)
		}
	}
	slices.Sort(ids)
	return ids, err
}

func (b *balancerChange) changeMembers(ctx context.Context, present []string) error {
	return rulelist.ChangeMembers(b.d.Id(), present, tf.Strings(b.d, "member_ids"),
		func(r api.Request) error { return b.exec(ctx, r) })
}
