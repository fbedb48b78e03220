package simulator

import (
	"cmp"
	"slices"
	"strings"
)

// A scaleCondition compares a counter with a threshold.
type scaleCondition struct {
	record
	owner
	counter   *scaleCounter
	operator  string
	threshold int64
}

type conditionReply struct {
	ID          string       `json:"id"`
	Threshold   int64        `json:"threshold"`
	Operator    string       `json:"relationaloperator"`
	CounterID   string       `json:"counterid"`
	CounterName string       `json:"countername"`
	Counter     counterReply `json:"counter"`
	ownerFields
}

func (k *scaleCondition) reply() conditionReply {
	return conditionReply{
		k.ID, k.threshold, k.operator, k.counter.ID, k.counter.name, k.counter.reply(), k.ownerFields(),
	}
}

type comparisonParams struct {
	RelationalOperator string `param:",required"`
	Threshold          int64  `param:",required"`
}

func (p comparisonParams) operator() string { return strings.ToUpper(p.RelationalOperator) }

func (p comparisonParams) check(verb string) error {
	switch {
	case !slices.Contains([]string{"EQ", "GT", "LT", "GE", "LE"}, p.operator()):
		return invalid("The Operator %s does not exist; Unable to %s Condition.", p.operator(), verb)
	case p.Threshold < 0:
		return invalid("The threshold %d must be equal to or greater than 0.", p.Threshold)
	}
	return nil
}

func createCondition(c *call, p struct {
	ownerParams
	comparisonParams
	Counter *scaleCounter `param:"counterid,required"`
}) (work, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err := cmp.Or(err, p.check("create")); err != nil {
		return work{}, err
	}
	if p.Counter.Removed {
		return work{}, invalid("Unable to find counter")
	}
	k := insert(c, &scaleCondition{owner: o, counter: p.Counter, operator: p.operator(), threshold: p.Threshold})
	return storedAtOnce(k, func() reply { return one("condition", k.reply()) })
}

type conditionID struct {
	Condition *scaleCondition `param:"id,required"`
}

func updateCondition(c *call, p struct {
	conditionID
	comparisonParams
}) (reply, error) {
	k := p.Condition
	if err := cmp.Or(c.checkOwned(k, "Unable to find Condition"), p.check("update")); err != nil {
		return reply{}, err
	}
	if active := where(c, func(g *scaleGroup) bool {
		return g.state != groupDisabled &&
			slices.ContainsFunc(g.policies(), func(y *scalePolicy) bool { return slices.Contains(y.conditions, k) })
	}); len(active) > 0 {
		return reply{}, failure(codeResourceInUse, `Cannot update condition Condition {"id":%d,"uuid":%q} as it is `+
			"being used in %d vm groups NOT in Disabled state.", k.Num, k.ID, len(active))
	}
	k.operator, k.threshold = p.operator(), p.Threshold
	return one("condition", k.reply()), nil
}

func deleteCondition(c *call, p conditionID) (reply, error) {
	if err := c.checkOwned(p.Condition, "Unable to find Condition"); err != nil {
		return reply{}, err
	}
	if first(c, func(y *scalePolicy) bool { return slices.Contains(y.conditions, p.Condition) }) != nil {
		return reply{}, failure(codeResourceInUse,
			"Cannot delete Condition when it is in use by one or more AutoScale Policies.")
	}
	p.Condition.Removed = true
	return success, nil
}

func listConditions(c *call, p struct {
	scopeParams
	ID      *scaleCondition
	Counter *scaleCounter `param:"counterid"`
	Policy  *scalePolicy  `param:"policyid"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(k *scaleCondition) bool {
		return visible(k.account) && is(p.Counter, k.counter) &&
			(p.Policy == nil || slices.Contains(p.Policy.conditions, k))
	})
	slices.Reverse(rows)
	return page(c, "condition", rows, (*scaleCondition).reply), nil
}
