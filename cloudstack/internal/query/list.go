package query

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// readsAtOnce is how many objects one list block reads at a time. It is the CLI's own default for a refresh.
const readsAtOnce = 10

type result = tfprotov5.ListResourceResult

func (s *server) ListResource(
	ctx context.Context, request *tfprotov5.ListResourceRequest,
) (*tfprotov5.ListResourceServerStream, error) {
	return &tfprotov5.ListResourceServerStream{Results: func(yield func(result) bool) {
		if closing := s.list(ctx, request, yield); closing != nil {
			yield(result{Diagnostics: closing})
		}
	}}, nil
}

// list sends the results, and returns the errors and warnings that end them.
func (s *server) list(
	ctx context.Context, request *tfprotov5.ListResourceRequest, send func(result) bool,
) []*tfprotov5.Diagnostic {
	summary, built := "Cannot list "+request.TypeName, s.resource(request.TypeName)
	config, problems := s.decodeArguments(request.TypeName, request.Config)
	if problems != nil {
		return problems
	}
	m, _ := s.provider.Meta().(*tf.Meta)
	if m == nil || !m.Client.Configured() {
		return failure(summary, errors.New("the provider's configuration is not known yet"))
	}
	search, err := newSearch(ctx, m, built, config)
	if err != nil {
		return failure(summary, err)
	}
	r := reader{server: s, search: search, request: request, stateType: built.CoreConfigSchema().ImpliedType()}
	switch listening, err := stream(r.results(ctx), request.Limit, send); {
	case !listening:
	// One query can then serve every release and every role.
	case api.IsUnknownCommand(err), api.Refused(err, api.CodeForbidden):
		return warning(request.TypeName+" is not listed", err.Error()+".")
	case err != nil:
		return failure(summary, err)
	case search.unknownFields() != nil:
		return warning("A filter names a field that no object has", fmt.Sprintf(
			"Neither %s nor the API's reply has the field %s. The attributes are: %s.", request.TypeName,
			tf.Enumerate(search.unknownFields()), strings.Join(slices.Sorted(maps.Keys(built.SchemaMap())), ", ")))
	}
	return nil
}

// stream sends results up to the limit, and reports whether the CLI still listens. The CLI stops at the limit without
// a word, so the last result is held back until it is known whether it has to carry a warning.
func stream(results iter.Seq2[result, error], limit int64, send func(result) bool) (listening bool, err error) {
	var last *result
	var count int64
	for next, err := range results {
		switch count++; {
		case last != nil:
			last.Diagnostics = warning("The list is cut short", fmt.Sprintf(
				"There are more objects than the limit of %d. To get all of them, set a higher limit in the "+
					"list block.", limit))
			send(*last)
			return false, nil
		case err != nil:
			return true, err
		case count == limit:
			last = &next
		case !send(next):
			return false, nil
		}
	}
	if last != nil {
		send(*last)
	}
	return last == nil, nil
}

// A reader imports and reads the candidates of a search, as a plan would.
type reader struct {
	*server
	search    *search
	request   *tfprotov5.ListResourceRequest
	stateType cty.Type
}

// results yields the objects in the server's order.
func (r reader) results(ctx context.Context) iter.Seq2[result, error] {
	return func(yield func(result, error) bool) {
		var batch []candidate
		flush := func() bool {
			read, err := r.readAll(ctx, batch)
			if batch = nil; err != nil {
				yield(result{}, err)
				return false
			}
			return !slices.ContainsFunc(read, func(one *result) bool { return one != nil && !yield(*one, nil) })
		}
		for c, err := range r.search.candidates(ctx) {
			if err != nil {
				if flush() {
					yield(result{}, err)
				}
				return
			}
			if batch = append(batch, c); len(batch) == readsAtOnce && !flush() {
				return
			}
		}
		flush()
	}
}

func (r reader) readAll(ctx context.Context, batch []candidate) ([]*result, error) {
	read := make([]*result, len(batch))
	var group errgroup.Group
	for i, c := range batch {
		group.Go(func() (err error) {
			if read[i], err = r.read(ctx, c); err != nil && !r.hasVanished(ctx, c) {
				return fmt.Errorf("reading %q (%s): %w", c.Name, c.ID, err)
			}
			return nil
		})
	}
	return read, group.Wait()
}

// hasVanished reports whether someone has deleted the object's row since it was listed, which fails most imports.
func (r reader) hasVanished(ctx context.Context, c candidate) bool {
	_, err := api.ListerOf[tf.Row](c.kind).Get(ctx, r.search.m.Client, c.row.Text("id"))
	return api.IsNotFound(err, c.row.Text("id"))
}

// read returns nil for an object that is gone, or that the search rules out. The warnings of a Read are left to the
// plan that imports the object.
func (r reader) read(ctx context.Context, c candidate) (*result, error) {
	typeName := r.request.TypeName
	imported, err := r.ImportResourceState(ctx, &tfprotov5.ImportResourceStateRequest{TypeName: typeName, ID: c.ID})
	if err != nil {
		return nil, err
	}
	if err := errorIn(imported.Diagnostics); err != nil {
		return nil, err
	}
	object := imported.ImportedResources[0]
	read, err := r.ReadResource(ctx,
		&tfprotov5.ReadResourceRequest{TypeName: typeName, CurrentState: object.State, Private: object.Private})
	if err != nil {
		return nil, err
	}
	if read.NewIdentity == nil {
		return nil, errorIn(read.Diagnostics)
	}
	state, err := msgpack.Unmarshal(read.NewState.MsgPack, r.stateType)
	if err != nil || !r.search.acceptsState(c, state) {
		return nil, err
	}
	found := &result{DisplayName: c.Name, Identity: read.NewIdentity}
	if r.request.IncludeResource {
		found.Resource, err = r.withoutSecrets(state)
	}
	return found, err
}

// withoutSecrets encodes a state for a result. The CLI prints results whole in its JSON output, and writes no secret
// into generated configuration anyway.
func (r reader) withoutSecrets(state cty.Value) (*tfprotov5.DynamicValue, error) {
	values := state.AsValueMap()
	for name, attribute := range r.search.resource.Schema {
		if attribute.Sensitive {
			values[name] = cty.NullVal(values[name].Type())
		}
	}
	encoded, err := msgpack.Marshal(cty.ObjectVal(values), r.stateType)
	return &tfprotov5.DynamicValue{MsgPack: encoded}, err
}

func errorIn(diagnostics []*tfprotov5.Diagnostic) error {
	for _, d := range diagnostics {
		if d.Severity == tfprotov5.DiagnosticSeverityError {
			return errors.New(strings.TrimSpace(d.Summary + " " + d.Detail))
		}
	}
	return nil
}
