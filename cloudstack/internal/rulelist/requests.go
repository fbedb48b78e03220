package rulelist

import (
	"context"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Lock waits until no other operation of this provider writes the rules of the parent.
func Lock(ctx context.Context, m *tf.Meta, parentID string) (unlock func(), err error) {
	return m.Client.Lock(ctx, "the rules of "+parentID)
}

// Parent says how the rules of one parent are listed. Param is the list parameter and the field with the parent's ID.
type Parent struct {
	Scope     api.Params
	Param, ID string
}

// ListRows lists the rules of a parent. An admin can hide a rule from lists while it stays in force, so the hidden
// rules are searched for any expected ID that is missing.
func ListRows[T any](
	ctx context.Context, c *api.Client, kind api.Lister[T], parent Parent, expected []string,
	idOf func(*T) string,
) ([]*T, error) {
	rows, err := kind.ListBy(ctx, c, parent.Scope, parent.Param, parent.ID)
	missing := IDSet(expected)
	delete(missing, "")
	for _, row := range rows {
		delete(missing, idOf(row))
	}
	if err != nil || len(missing) == 0 {
		return rows, err
	}
	all, err := kind.ListWithHidden(ctx, c, parent.Scope.With(api.Params{parent.Param: parent.ID}))
	return append(rows, slices.DeleteFunc(all, func(row *T) bool { return !missing[idOf(row)] })...), err
}

// Create runs a job that makes a rule. It returns the rule's ID also with an error, if the rule may exist.
func Create[T any](ctx context.Context, router *Router, kind api.Lister[T], r api.Request) (id string, err error) {
	creation := api.Creation[T]{Kind: kind, Request: r, Async: true, Save: func(saved string) { id = saved }}
	err = router.Write(ctx, func() error {
		_, err := creation.Run(ctx, router.Client)
		return err
	})
	return id, err
}

// Delete runs a job that deletes a rule. It succeeds if the rule is gone, whatever the job says.
func Delete[T any](ctx context.Context, router *Router, kind api.Lister[T], id string, r api.Request) error {
	return router.Write(ctx, func() error { return kind.Delete(ctx, router.Client, id, router.ProjectID, r) })
}
