package simulator

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
)

// States of a group.
const (
	groupNew      = "NEW"
	groupEnabled  = "ENABLED"
	groupDisabled = "DISABLED"
	groupScaling  = "SCALING"
)

// A scaleGroup keeps instances behind a load balancer rule.
type scaleGroup struct {
	record
	owner
	name, state                      string
	rule                             *addressRule
	profile                          *scaleProfile
	up, down                         []*scalePolicy
	minMembers, maxMembers, interval int
	hidden                           bool
	// started counts the instances that the group has tried to start, and monitors how often it was enabled.
	started, monitors int
}

func (g *scaleGroup) policies() []*scalePolicy { return slices.Concat(g.up, g.down) }

// groupOn returns the group of a load balancer rule, or nil.
func (s *Server) groupOn(r *addressRule) *scaleGroup {
	return first(s, func(g *scaleGroup) bool { return g.rule == r })
}

type scaleGroupReply struct {
	ID          string             `json:"id"`
	Name        string             `json:"name"`
	RuleID      string             `json:"lbruleid"`
	NetworkName string             `json:"associatednetworkname"`
	NetworkID   string             `json:"associatednetworkid"`
	Provider    string             `json:"lbprovider"`
	PublicIPID  string             `json:"publicipid"`
	PublicIP    string             `json:"publicip"`
	PublicPort  string             `json:"publicport"`
	PrivatePort string             `json:"privateport"`
	ProfileID   string             `json:"vmprofileid"`
	MinMembers  int                `json:"minmembers"`
	MaxMembers  int                `json:"maxmembers"`
	Available   int                `json:"availablevirtualmachinecount"`
	Interval    int                `json:"interval"`
	State       string             `json:"state"`
	Up          []scalePolicyReply `json:"scaleuppolicies"`
	Down        []scalePolicyReply `json:"scaledownpolicies"`
	ownerFields
	ForDisplay     *bool  `json:"fordisplay,omitempty"`
	Created        string `json:"created"`
	HasAnnotations bool   `json:"hasannotations"`
}

func (c *call) scaleGroupReply(g *scaleGroup) scaleGroupReply {
	rule := g.rule
	r := scaleGroupReply{
		ID: g.ID, Name: g.name, RuleID: rule.ID, NetworkName: rule.network.name, NetworkID: rule.network.ID,
		Provider: rule.network.balancerProvider(), PublicIPID: rule.ip.ID, PublicIP: rule.ip.address.String(),
		PublicPort: strconv.Itoa(rule.ports.start), PrivatePort: strconv.Itoa(rule.private.start),
		ProfileID: g.profile.ID, MinMembers: g.minMembers, MaxMembers: g.maxMembers, Available: c.availableIn(g),
		Interval: g.interval, State: g.state, Up: each(g.up, (*scalePolicy).reply),
		Down: each(g.down, (*scalePolicy).reply), ownerFields: g.ownerFields(), Created: date(g.Created),
	}
	if c.isRoot() {
		r.ForDisplay = new(!g.hidden)
	}
	return r
}

func (c *call) scaleGroupAnswer(g *scaleGroup) (reply, error) {
	return one("autoscalevmgroup", c.scaleGroupReply(g)), nil
}

var scaleGroupName = regexp.MustCompile(`^[a-zA-Z0-9-]*$`)

func (c *call) checkScaleGroup(g *scaleGroup) error {
	switch {
	case !scaleGroupName.MatchString(g.name):
		return invalid("Invalid AutoScale VM group name. It can contain the ASCII letters 'a' through 'z', 'A' " +
			"through 'Z', the digits '0' through '9' and the hyphen ('-'), must be between 1 and 255 characters long.")
	case g.minMembers <= 0:
		return invalid("minmembers is an invalid value: %d", g.minMembers)
	case g.minMembers > g.maxMembers:
		return invalid("minmembers (%d) cannot be greater than maxmembers (%d)", g.minMembers, g.maxMembers)
	case g.interval <= 0:
		return invalid("interval is an invalid value: %d", g.interval)
	}
	if err := cmp.Or(g.checkPolicies(g.up, actionScaleUp), g.checkPolicies(g.down, actionScaleDown),
		c.checkOwned(g.profile, "Unable to find vmprofileid")); err != nil {
		return err
	}
	if !c.networkReply(g.rule.network).SupportsAutoscaling {
		return invalid("Vm AutoScaling is not supported by this network.")
	}
	parts := []ownedRow{g.rule, g.profile}
	for _, y := range g.policies() {
		parts = append(parts, y)
	}
	return c.checkSameOwner(parts...)
}

func (g *scaleGroup) checkPolicies(policies []*scalePolicy, action string) error {
	for _, y := range policies {
		switch {
		case y.duration < g.interval:
			return invalid("duration : %d specified in a policy cannot be less than vm group's interval : %d",
				y.duration, g.interval)
		case y.action != action:
			return invalid("Only %[1]s policies can be specified in %[1]spolicyids", fold(action))
		}
	}
	return nil
}

func createScaleGroup(c *call, p struct {
	Rule                   *addressRule   `param:"lbruleid,required"`
	Profile                *scaleProfile  `param:"vmprofileid,required"`
	Up                     []*scalePolicy `param:"scaleuppolicyids,required"`
	Down                   []*scalePolicy `param:"scaledownpolicyids,required"`
	MinMembers, MaxMembers int            `param:",required"`
	Name                   string
	Interval               *int
	ForDisplay             *bool `param:",admin"`
}) (work, error) {
	const defaultInterval = 30
	switch err := c.checkOwned(p.Rule, "Unable to find loadbalancer by lbRuleId"); {
	case err != nil:
		return work{}, err
	case c.groupOn(p.Rule) != nil:
		return work{}, invalid("an AutoScaleVmGroup is already attached to the lb rule, the existing vm group has to " +
			"be first deleted")
	case len(p.Rule.members) > 0:
		return work{}, invalid("there are Vms already bound to the specified LoadBalancing Rule. User bound Vms and " +
			"AutoScaled Vm Group cannot co-exist on a Load Balancing Rule")
	}
	g := &scaleGroup{
		owner: p.Rule.owner, name: p.Name, state: groupNew, rule: p.Rule, profile: p.Profile, up: p.Up, down: p.Down,
		minMembers: p.MinMembers, maxMembers: p.MaxMembers, interval: valueOr(p.Interval, defaultInterval),
		hidden: !valueOr(p.ForDisplay, true),
	}
	if err := c.checkScaleGroup(g); err != nil {
		return work{}, err
	}
	g.name = cmp.Or(g.name, insert(c, g).ID)
	return work{ID: g.ID, Abort: func() { c.removeScaleGroup(g) }, Run: func() (reply, error) {
		if c.routerStarting(g.rule.network) {
			c.removeScaleGroup(g)
			return reply{}, failure(codeInternal, "Failed to create Autoscale Instance Group")
		}
		c.monitor(g)
		return c.scaleGroupAnswer(g)
	}}, nil
}

type scaleGroupID struct {
	Group *scaleGroup `param:"id,required"`
}

func updateScaleGroup(c *call, p struct {
	scaleGroupID
	Up                               []*scalePolicy `param:"scaleuppolicyids"`
	Down                             []*scalePolicy `param:"scaledownpolicyids"`
	MinMembers, MaxMembers, Interval *int
	Name                             string
	ForDisplay                       *bool `param:",admin"`
}) (reply, error) {
	if err := c.checkOwned(p.Group, "Unable to find AutoScale Vm Group"); err != nil {
		return reply{}, err
	}
	g := *p.Group
	physical := !equals(p.Interval, g.interval) || len(p.Up)+len(p.Down) > 0 ||
		!c.AtLeast("4.23") && (p.MinMembers != nil || p.MaxMembers != nil)
	if physical && g.state != groupDisabled {
		return reply{}, invalid("An AutoScale Vm Group can be updated with Interval/Policies only when it is in " +
			"disabled state")
	}
	g.name, g.hidden = cmp.Or(p.Name, g.name), !valueOr(p.ForDisplay, !g.hidden)
	assign(&g.minMembers, p.MinMembers)
	assign(&g.maxMembers, p.MaxMembers)
	assign(&g.interval, p.Interval)
	if p.Up != nil {
		g.up = p.Up
	}
	if p.Down != nil {
		g.down = p.Down
	}
	if err := c.checkScaleGroup(&g); err != nil {
		return reply{}, err
	}
	*p.Group = g
	return c.scaleGroupAnswer(p.Group)
}

func enableScaleGroup(c *call, p scaleGroupID) (reply, error) {
	switch err := c.checkOwned(p.Group, "Unable to find AutoScale Vm Group"); {
	case err != nil:
		return reply{}, err
	case p.Group.state == groupDisabled:
		c.monitor(p.Group)
	case p.Group.state != groupEnabled:
		return reply{}, invalid("Only a AutoScale Vm Group which is in Disabled state can be enabled.")
	}
	return c.scaleGroupAnswer(p.Group)
}

func disableScaleGroup(c *call, p scaleGroupID) (reply, error) {
	switch err := c.checkOwned(p.Group, "Unable to find AutoScale Vm Group"); {
	case err != nil:
		return reply{}, err
	case p.Group.state == groupNew:
		return reply{}, invalid("Only a AutoScale Vm Group which is in Enabled or Scaling state can be disabled.")
	}
	p.Group.state = groupDisabled
	return c.scaleGroupAnswer(p.Group)
}

func deleteScaleGroup(c *call, p struct {
	scaleGroupID
	Cleanup bool
}) (reply, error) {
	const refusal = `Cannot delete autoscale vm group : AutoScaleVmGroup {"id":%d,"name":%q,"uuid":%q} because `
	g := p.Group
	switch err, members := c.checkOwned(g, "Unable to find AutoScale Vm Group"), len(c.scaleMembers(g)); {
	case err != nil:
		return reply{}, err
	case p.Cleanup || g.state == groupNew:
	case g.state != groupDisabled:
		return reply{}, invalid(refusal+"it is in %s state. Please disable it or pass cleanup=true flag which will "+
			"destroy all VMs.", g.Num, g.name, g.ID, g.state)
	case members > 0:
		return reply{}, invalid(refusal+"there are %d VMs. Please remove the VMs or pass cleanup=true flag which "+
			"will destroy all VMs.", g.Num, g.name, g.ID, members)
	}
	c.removeScaleGroup(g)
	return success, nil
}

func listScaleGroups(c *call, p struct {
	scopeParams
	ID         *scaleGroup
	Name       *string
	Keyword    string
	Rule       *addressRule  `param:"lbruleid"`
	Profile    *scaleProfile `param:"vmprofileid"`
	Policy     *scalePolicy  `param:"policyid"`
	ForDisplay *bool         `param:",admin"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(g *scaleGroup) bool {
		return visible(g.account) && nameIs(p.Name, g.name) && keyword(g.name) && is(p.Rule, g.rule) &&
			is(p.Profile, g.profile) && (p.Policy == nil || slices.Contains(g.policies(), p.Policy)) &&
			g.hidden != valueOr(p.ForDisplay, true)
	})
	slices.Reverse(rows)
	return page(c, "autoscalevmgroup", rows, c.scaleGroupReply), nil
}
