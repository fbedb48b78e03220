package acl

import (
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// ruleParams is what the parameters of a create and of an update have in common.
type ruleParams interface {
	SetProtocol(string)
	SetAction(string)
	SetTraffictype(string)
	SetCidrlist([]string)
	SetReason(string)
	SetStartport(int)
	SetEndport(int)
	SetIcmptype(int)
	SetIcmpcode(int)
}

func expandRule(p ruleParams, r *rule) {
	p.SetProtocol(r.protocol)
	p.SetAction(r.action)
	p.SetTraffictype(r.trafficType)
	p.SetCidrlist(tf.SplitList(r.cidrs))
	tf.SetGiven(p.SetReason, r.description)
	if r.hasPorts {
		p.SetStartport(r.ports.Start)
		p.SetEndport(r.ports.End)
	}
	if r.protocol == rules.ICMP {
		p.SetIcmptype(orAnyICMP(r.icmpType))
		p.SetIcmpcode(orAnyICMP(r.icmpCode))
	}
}

// create makes the counterpart of a wanted rule. Number 0 leaves the server to append it.
func (e *edit) create(ctx context.Context, i, number int) error {
	w := e.wanted[i]
	p := api.SDK.NetworkACL.NewCreateNetworkACLParams(w.protocol)
	p.SetAclid(e.listID)
	tf.SetGiven(p.SetNumber, number)
	expandRule(p, w)
	keep := func(r *rule) { e.ids[i], e.rules[r.id], e.mine[r.id] = r.id, r, true }
	created, err := api.Creation[cloudstack.NetworkACL]{
		Kind: aclItems, Request: api.Build(api.SDK.NetworkACL.CreateNetworkACL, p), Async: true,
		Save: func(id string) {
			started := *w
			started.id = id
			keep(&started)
		},
	}.Run(ctx, e.client)
	if err != nil {
		return fmt.Errorf("creating the rule %q: %w", w, err)
	}
	keep(ruleOf(created))
	return nil
}

// rewrite sends every field, because a partial update can clear none and a full one resets what it is not sent.
func (e *edit) rewrite(ctx context.Context, old, wanted *rule) error {
	r := *wanted
	if r.protocol == old.protocol && r.acceptsICMP(old) {
		r.icmpType, r.icmpCode = old.icmpType, old.icmpCode // The plan shows no change of these.
	}
	p := api.SDK.NetworkACL.NewUpdateNetworkACLItemParams(old.id)
	p.SetPartialupgrade(false)
	p.SetFordisplay(true)
	expandRule(p, &r)
	return e.update(ctx, old, p)
}

func (e *edit) renumber(ctx context.Context, r *rule, number int) error {
	p := api.SDK.NetworkACL.NewUpdateNetworkACLItemParams(r.id)
	p.SetNumber(number)
	return e.update(ctx, r, p)
}

func (e *edit) update(ctx context.Context, r *rule, p *cloudstack.UpdateNetworkACLItemParams) error {
	request := api.Build(api.SDK.NetworkACL.UpdateNetworkACLItem, p)
	updated, err := api.Call[cloudstack.NetworkACL](ctx, e.client, request, aclItems.Key)
	if err != nil {
		return fmt.Errorf("changing the rule %q: %w", r, err)
	}
	e.rules[r.id] = ruleOf(updated)
	return nil
}

// move gives a rule the number of next. The server pushes the following rules down. previous is nil at the top.
func (e *edit) move(ctx context.Context, r, previous, next *rule) error {
	p := api.SDK.NetworkACL.NewMoveNetworkAclItemParams(r.id)
	p.SetNextaclruleid(next.id)
	if previous != nil {
		p.SetPreviousaclruleid(previous.id)
	}
	if err := e.client.Exec(ctx, api.Build(api.SDK.NetworkACL.MoveNetworkAclItem, p)); err != nil {
		return fmt.Errorf("moving the rule %q before %q: %w", r, next, err)
	}
	holders := e.holders()
	delete(holders, r.number)
	r.number = next.number
	for n := r.number; holders[n] != nil; n++ {
		holders[n].number++
	}
	// Older servers do not send a move to the router, and no server does for a global list. An update sends the list.
	return e.renumber(ctx, r, r.number)
}

func (e *edit) remove(ctx context.Context, r *rule) error {
	p := api.SDK.NetworkACL.NewDeleteNetworkACLParams(r.id)
	err := e.client.Exec(ctx, api.Build(api.SDK.NetworkACL.DeleteNetworkACL, p))
	if err != nil && !api.IsNotFound(err, r.id) {
		return fmt.Errorf("deleting the rule %q: %w", r, err)
	}
	delete(e.rules, r.id)
	return nil
}
