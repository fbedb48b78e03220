package simulator

import (
	"slices"
	"strings"
)

// A scalePolicy says when a group adds or removes an instance.
type scalePolicy struct {
	record
	owner
	name, action        string
	duration, quietTime int
	conditions          []*scaleCondition
}

const (
	actionScaleUp   = "SCALEUP"
	actionScaleDown = "SCALEDOWN"
)

type scalePolicyReply struct {
	ID         string           `json:"id"`
	Name       string           `json:"name,omitempty"`
	Action     string           `json:"action"`
	Duration   int              `json:"duration"`
	QuietTime  int              `json:"quiettime"`
	Conditions []conditionReply `json:"conditions"`
	ownerFields
}

func (y *scalePolicy) reply() scalePolicyReply {
	return scalePolicyReply{
		y.ID, y.name, y.action, y.duration, y.quietTime, each(y.conditions, (*scaleCondition).reply), y.ownerFields(),
	}
}

func (c *call) checkScalePolicy(y *scalePolicy) error {
	switch {
	case y.duration < 0:
		return invalid("duration is an invalid value: %d", y.duration)
	case y.quietTime < 0:
		return invalid("quietTime is an invalid value: %d", y.quietTime)
	case len(y.conditions) == 0:
		return invalid("AutoScale policy must have at least one condition")
	}
	used := map[*scaleCounter]bool{}
	for _, k := range y.conditions {
		if k.Removed {
			return invalid("Unable to find the condition specified")
		}
		if err := c.checkSameOwner(y, k); err != nil {
			return err
		}
		if used[k.counter] {
			return invalid("at least two conditions in the conditionids have the same counter. It is not right to " +
				"apply two different conditions for the same counter")
		}
		used[k.counter] = true
	}
	return nil
}

func createScalePolicy(c *call, p struct {
	Name       string
	Action     string `param:",required"`
	Duration   int    `param:",required"`
	QuietTime  *int
	Conditions []*scaleCondition `param:"conditionids,required"`
}) (work, error) {
	const defaultQuietTime = 300
	y := &scalePolicy{
		name: p.Name, action: strings.ToUpper(p.Action), duration: p.Duration,
		quietTime: valueOr(p.QuietTime, defaultQuietTime), conditions: p.Conditions,
	}
	if y.action != actionScaleUp && y.action != actionScaleDown {
		return work{}, invalid("action is invalid. Supported actions are: [SCALEUP, SCALEDOWN]")
	}
	if len(p.Conditions) > 0 {
		y.owner = p.Conditions[0].owner
	}
	if err := c.checkScalePolicy(y); err != nil {
		return work{}, err
	}
	return storedAtOnce(insert(c, y), func() reply { return one("autoscalepolicy", y.reply()) })
}

func (s *Server) groupsWithPolicy(y *scalePolicy) []*scaleGroup {
	return where(s, func(g *scaleGroup) bool { return slices.Contains(g.policies(), y) })
}

type scalePolicyID struct {
	Policy *scalePolicy `param:"id,required"`
}

func updateScalePolicy(c *call, p struct {
	scalePolicyID
	Name                *string
	Duration, QuietTime *int
	Conditions          []*scaleCondition `param:"conditionids"`
}) (reply, error) {
	if err := c.checkOwned(p.Policy, "Unable to find Auto Scale Policy"); err != nil {
		return reply{}, err
	}
	changed := *p.Policy
	assign(&changed.name, p.Name)
	assign(&changed.duration, p.Duration)
	assign(&changed.quietTime, p.QuietTime)
	if p.Conditions != nil {
		changed.conditions = p.Conditions
	}
	for _, g := range c.groupsWithPolicy(p.Policy) {
		if g.state != groupDisabled {
			return reply{}, invalid("The AutoScale Policy can be updated only if the Vm Group it is associated with " +
				"is disabled in state")
		}
		if changed.duration < g.interval {
			return reply{}, invalid("duration is less than the associated AutoScaleVmGroup's interval")
		}
	}
	if err := c.checkScalePolicy(&changed); err != nil {
		return reply{}, err
	}
	*p.Policy = changed
	return one("autoscalepolicy", changed.reply()), nil
}

func deleteScalePolicy(c *call, p scalePolicyID) (reply, error) {
	if err := c.checkOwned(p.Policy, "Unable to find AutoScale Policy"); err != nil {
		return reply{}, err
	}
	if len(c.groupsWithPolicy(p.Policy)) > 0 {
		return reply{}, invalid("Cannot delete AutoScale Policy when it is in use by one or more AutoScale Vm Groups")
	}
	p.Policy.Removed, p.Policy.conditions = true, nil
	return success, nil
}

func listScalePolicies(c *call, p struct {
	scopeParams
	ID           *scalePolicy
	Name, Action *string
	Condition    *scaleCondition `param:"conditionid"`
	Group        *scaleGroup     `param:"vmgroupid"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(y *scalePolicy) bool {
		return visible(y.account) && nameIs(p.Name, y.name) && nameIs(p.Action, y.action) &&
			(p.Condition == nil || slices.Contains(y.conditions, p.Condition)) &&
			(p.Group == nil || slices.Contains(p.Group.policies(), y))
	})
	slices.Reverse(rows)
	return page(c, "autoscalepolicy", rows, (*scalePolicy).reply), nil
}
