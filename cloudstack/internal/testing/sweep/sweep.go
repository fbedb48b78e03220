// Package sweep removes what failed acceptance tests left on a cloud.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// A Sweep removes objects by their names. It needs a root admin's client.
type Sweep struct {
	Client *api.Client
	// Chosen tells the names of the objects to remove.
	Chosen func(name string) bool
	// DryRun only names the objects.
	DryRun bool
	Out    io.Writer
}

// IsTestName reports whether a name is one from [acctest.Name].
func IsTestName(name string) bool { return strings.HasPrefix(name, acctest.Prefix) }

// Run removes every chosen object that it can, names each on Out, and returns all that went wrong. An object may be in
// use by one of a kind that comes later, so it starts again for as long as that helps.
func (s Sweep) Run(ctx context.Context) error {
	for fewest := -1; ; {
		var failures []error
		for _, w := range sweepers() {
			failures = append(failures, s.sweepKind(ctx, w)...)
		}
		if len(failures) == 0 || s.DryRun || fewest >= 0 && len(failures) >= fewest {
			return errors.Join(failures...)
		}
		fewest = len(failures)
	}
}

func (s Sweep) sweepKind(ctx context.Context, w sweeper) (failures []error) {
	rows, err := s.list(ctx, w.kind, w.filters)
	if err != nil && !api.IsUnknownCommand(err) {
		return []error{err}
	}
	for _, row := range rows {
		name := w.nameOf(*row)
		if name == "" || !s.Chosen(name) {
			continue
		}
		_, err := fmt.Fprintf(s.Out, "%s %q (%s)\n", w.kind.Noun, name, row.ID())
		if err == nil && !s.DryRun {
			err = s.send(ctx, w.remove(*row))
		}
		if err != nil {
			failures = append(failures, err)
		}
	}
	return failures
}

func (s Sweep) list(ctx context.Context, kind api.Kind, filters api.Params) ([]*acctest.Row, error) {
	if kind.Command == kinds.Certificate.Command && filters == nil {
		return s.listCertificates(ctx)
	}
	request := api.Command(kind.Command, acctest.Everywhere(kind).With(filters))
	return api.List[acctest.Row](ctx, s.Client, request, kind.Key)
}

// listCertificates goes through the accounts, because the server lists certificates only for one owner. Those of a
// project go with the project.
func (s Sweep) listCertificates(ctx context.Context) (all []*acctest.Row, err error) {
	accounts, err := s.list(ctx, kinds.Account, nil)
	for _, account := range accounts {
		rows, err := s.list(ctx, kinds.Certificate, api.Params{"accountid": account.ID()})
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, err
}

func (s Sweep) send(ctx context.Context, requests []api.Request) error {
	for _, request := range requests {
		if err := s.Client.Exec(ctx, request); err != nil {
			return err
		}
	}
	return nil
}
