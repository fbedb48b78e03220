package acl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

func (l *listing) holders() map[int]*rule {
	holders := make(map[int]*rule, len(l.rules))
	for _, r := range l.rules {
		holders[r.number] = r
	}
	return holders
}

// firstFree returns the lowest number above after for which taken is false.
func firstFree(after int, taken func(int) bool) int {
	for after++; taken(after); {
		after++
	}
	return after
}

// targets returns, by number, the wanted rule that is to hold it. It refuses a number that a foreign rule holds.
func (e *edit) targets(managed bool) (map[int]int, error) {
	foreign := e.holders()
	for _, r := range e.owned(e.mine, managed) {
		delete(foreign, r.number)
	}
	asked := map[int]int{}
	for i, w := range e.wanted {
		if w.number != 0 {
			asked[w.number] = i
		}
	}
	targets, previous, slack := map[int]int{}, 0, len(e.cluster)
	for _, number := range slices.Sorted(maps.Keys(asked)) {
		i := asked[number]
		w, r, from := e.wanted[i], e.existing(i), max(number, previous+1)
		if r != nil && r.number > previous && w.acceptsNumber(r.number, slack) {
			previous = r.number
		} else {
			previous = firstFree(from-1, func(n int) bool { return foreign[n] != nil })
		}
		if !w.acceptsNumber(previous, slack) {
			other := foreign[previous-1]
			return nil, fmt.Errorf("rule_number %d is not free for %q: the rule %q (%s), which is not this "+
				"resource's, holds number %d. Choose another number, or delete that rule",
				number, w, other, other.id, other.number)
		}
		targets[previous] = i
	}
	return targets, nil
}

// placeNumbered gives the rules that ask for a number that number. No two rules can share one even briefly, so a rule
// waits until its number is free. If all of them wait for each other, one gets a spare number for a moment.
func (e *edit) placeNumbered(ctx context.Context, managed bool) error {
	targets, err := e.targets(managed)
	if err != nil {
		return err
	}
	waiting := slices.Sorted(maps.Keys(targets))
	waiting = slices.DeleteFunc(waiting, func(n int) bool {
		return e.existing(targets[n]) != nil && e.existing(targets[n]).number == n
	})
	for len(waiting) > 0 && err == nil {
		holders := e.holders()
		at := slices.IndexFunc(waiting, func(n int) bool { return holders[n] == nil })
		if at < 0 {
			aside := holders[waiting[0]]
			err = e.renumber(ctx, aside, firstFree(aside.number, func(n int) bool {
				_, isTarget := targets[n]
				return isTarget || holders[n] != nil
			}))
			continue
		}
		err = e.put(ctx, targets[waiting[at]], waiting[at])
		waiting = slices.Delete(waiting, at, at+1)
	}
	return err
}

// put creates or renumbers the counterpart of a wanted rule. Number 0 is the end of the list.
func (e *edit) put(ctx context.Context, i, number int) error {
	r := e.existing(i)
	if r == nil {
		return e.create(ctx, i, number)
	}
	if number == 0 {
		number = slices.Max(slices.Collect(maps.Keys(e.holders()))) + 1
	}
	return e.renumber(ctx, r, number)
}

// A window is the numbers between two rules, both excluded. before is math.MaxInt at the end of the list.
type window struct{ after, before int }

// window returns where a rule goes: after those written earlier and before those written later, among the rules for
// which counts is true.
func (e *edit) window(i int, counts func(j int) bool) window {
	w := window{before: math.MaxInt}
	for j := range e.wanted {
		switch r := e.existing(j); {
		case j == i || r == nil || !counts(j):
		case j < i:
			w.after = max(w.after, r.number)
		case r.number > w.after:
			w.before = min(w.before, r.number)
		}
	}
	return w
}

// bounds returns, for each rule without a number, the numbered rule that it must stay above, or -1. That rule may be
// one that it does not contradict itself, if a rule in between contradicts both.
func (e *edit) bounds() []int {
	bounds := slices.Repeat([]int{-1}, len(e.wanted))
	for i, w := range slices.Backward(e.wanted) {
		if w.number != 0 {
			bounds[i] = i
			continue
		}
		for j := i + 1; j < len(e.wanted); j++ {
			tighter := bounds[j] >= 0 && (bounds[i] < 0 || e.wanted[bounds[j]].number < e.wanted[bounds[i]].number)
			if tighter && w.contradicts(e.wanted[j]) {
				bounds[i] = bounds[j]
			}
		}
	}
	return bounds
}

// placeUnnumbered creates the rules without a number in the order written, and moves an existing one if it is on the
// wrong side of a rule that contradicts it.
func (e *edit) placeUnnumbered(ctx context.Context) error {
	bounds := e.bounds()
	for i, w := range e.wanted {
		r := e.existing(i)
		if w.number != 0 || r != nil && e.keepOrder {
			continue
		}
		needed := e.window(i, func(j int) bool { return j == bounds[i] || w.contradicts(e.wanted[j]) })
		if r != nil && needed.after < r.number && r.number < needed.before {
			continue
		}
		if r != nil && !w.satisfiedBy(r) {
			e.ids[i] = "" // An edit in the wrong place: the old rule serves until a new one exists.
		}
		if err := e.place(ctx, i, needed); err != nil {
			return err
		}
	}
	return nil
}

// place puts a rule between its neighbours in the configuration if a number is free there, and else anywhere in the
// window that it needs. Only if that is full do other rules get new numbers. Those with a rule_number never do.
func (e *edit) place(ctx context.Context, i int, needed window) error {
	holders := e.holders()
	taken := func(n int) bool { return holders[n] != nil }
	for _, w := range []window{e.window(i, func(int) bool { return true }), needed} {
		if free := firstFree(w.after, taken); w.before != math.MaxInt && free < min(w.before, needed.before) {
			return e.put(ctx, i, free)
		}
	}
	if needed.before == math.MaxInt {
		return e.put(ctx, i, 0)
	}
	gap := firstFree(needed.before, taken)
	for j, w := range e.wanted {
		if w.number == 0 || e.existing(j).number < needed.before || e.existing(j).number >= gap {
			continue
		}
		// Pushing the rules below down would renumber w, so the rules above make room instead.
		if made, err := e.makeRoomAbove(ctx, needed.before); err != nil || !made {
			return cmp.Or(err, errors.New(noRoom(e.wanted[i], w)))
		}
		return e.put(ctx, i, needed.before-1)
	}
	return e.squeezeIn(ctx, i, holders[needed.before-1], holders[needed.before])
}

// makeRoomAbove frees the number just before this one, by moving the rules above it up into the nearest gap. It moves
// only the resource's own rules that ask for no number.
func (e *edit) makeRoomAbove(ctx context.Context, number int) (made bool, err error) {
	holders, gap := e.holders(), number-1
	for ; holders[gap] != nil; gap-- {
		i := slices.Index(e.ids, holders[gap].id)
		if !e.mine[holders[gap].id] || i >= 0 && e.wanted[i].number != 0 {
			return false, nil
		}
	}
	for n := gap; gap > 0 && n < number-1 && err == nil; n++ {
		err = e.renumber(ctx, holders[n+1], n)
	}
	return gap > 0, err
}

// squeezeIn puts a rule between two that have no number between them. A new rule starts at the end of the list. If it
// cannot be moved from there it is deleted again, since it could do harm in the wrong place.
func (e *edit) squeezeIn(ctx context.Context, i int, previous, next *rule) error {
	isNew := e.existing(i) == nil
	return api.FinishOrUndo(ctx, func(ctx context.Context) error {
		if isNew {
			if err := e.create(ctx, i, 0); err != nil {
				return err
			}
		}
		return e.move(ctx, e.existing(i), previous, next)
	}, func(ctx context.Context) error {
		if !isNew || e.existing(i) == nil {
			return nil
		}
		return e.remove(ctx, e.existing(i))
	})
}
