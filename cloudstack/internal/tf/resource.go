// Package tf holds what every resource and data source shares: the life cycle, typed access to values, validators,
// look-ups, import IDs and tags.
package tf

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// Meta is the configured provider.
type Meta struct {
	Client *api.Client
	// Project is the name or ID of the project for resources that name none.
	Project string
	// Timeout replaces the default timeouts of resources; 0 if it is not set.
	Timeout time.Duration
	Tags    TagPolicy
}

// Schema maps attribute names to their schemas.
type Schema = map[string]*schema.Schema

// Merge joins schemas or values into a new map. Later keys win.
func Merge[M ~map[string]V, V any](parts ...M) M {
	merged := M{}
	for _, part := range parts {
		maps.Copy(merged, part)
	}
	return merged
}

// Operation is one step in the life of a resource. It reports warnings with [Warn].
type Operation func(context.Context, *schema.ResourceData, *Meta) error

// ErrGone is how a Read or Delete says that its object no longer exists when an [api.NotFoundError] for the
// resource's own ID cannot: the ID is a name or is composed, or the parent has gone.
var ErrGone = errors.New("the object no longer exists")

// Resource describes a resource. [Resource.Build] adds what all of them have in common.
type Resource struct {
	Description string
	Schema      Schema

	// Create sets the ID as soon as it is known; an error after that leaves the resource tainted. Read follows it.
	Create Operation
	// Read fills the state. The resource leaves the state only if the error says that this very object is gone.
	Read Operation
	// Update is followed by Read. If it fails, the old state is kept, unless the error is wrapped by [KeepState].
	Update Operation
	// Delete may report that the object is gone already.
	Delete Operation
	// Import turns the ID that the user gave into the resource's own, and sets whatever Read cannot.
	Import Operation

	// Plan refuses bad input and adjusts the plan. It may ask the server only if m.Client.Configured().
	Plan func(context.Context, *schema.ResourceDiff, *Meta) error
	// Validate checks the configuration alone. Unlike Plan, it can warn.
	Validate func(Config) diag.Diagnostics

	// Timeout is the default time for an operation, and adds a timeouts block. Set it where jobs are awaited.
	Timeout time.Duration
	// TagType is the server's resource type for tags, such as "UserVm". It adds tags and tags_all and writes them;
	// Read reports them with [FlattenTags].
	TagType string

	// Upgraders bring the state of every earlier schema version up to date, oldest first.
	Upgraders []schema.StateUpgrader
}

// Build returns the resource as the SDK wants it.
func (r Resource) Build() *schema.Resource {
	r.Read = keepRenamed(r.Schema, r.Read)
	built := &schema.Resource{
		Description: r.Description,
		// Declared, because generated configuration would otherwise set it.
		Schema:               Merge(Schema{"id": Computed(schema.TypeString, "The ID.")}, r.Schema),
		SchemaVersion:        len(r.Upgraders),
		StateUpgraders:       r.Upgraders,
		CreateWithoutTimeout: r.timed(schema.TimeoutCreate, r.create),
		ReadWithoutTimeout:   adapt(r.refresh),
		DeleteWithoutTimeout: r.timed(schema.TimeoutDelete, r.delete),
		Importer:             &schema.ResourceImporter{StateContext: r.importState},
		CustomizeDiff:        r.plan,
	}
	if r.TagType != "" {
		built.Schema = Merge(built.Schema, tagSchema())
	}
	if r.Update != nil || r.TagType != "" {
		built.UpdateWithoutTimeout = r.timed(schema.TimeoutUpdate, r.update)
	}
	if r.Timeout > 0 {
		built.Timeouts = &schema.ResourceTimeout{Create: &r.Timeout, Delete: &r.Timeout}
		if built.UpdateWithoutTimeout != nil {
			built.Timeouts.Update = &r.Timeout
		}
	}
	if r.Validate != nil {
		built.ValidateRawResourceConfigFuncs = []schema.ValidateRawResourceConfigFunc{
			func(_ context.Context, request schema.ValidateResourceConfigFuncRequest, response *schema.ValidateResourceConfigFuncResponse) {
				response.Diagnostics = r.Validate(Config{request.RawConfig})
			},
		}
	}
	return built
}

func (r Resource) create(ctx context.Context, d *schema.ResourceData, m *Meta) error {
	if err := r.Create(ctx, d, m); err != nil {
		return err
	}
	if err := r.writeTags(ctx, d, m); err != nil {
		return err
	}
	return r.Read(ctx, d, m)
}

func (r Resource) refresh(ctx context.Context, d *schema.ResourceData, m *Meta) error {
	err := r.Read(api.Refreshing(ctx), d, m)
	if isGone(err, d) {
		d.SetId("")
		return nil
	}
	if r.TagType != "" && Imported(ctx) {
		adoptDefaultTags(ctx, d)
	}
	return err
}

func (r Resource) update(ctx context.Context, d *schema.ResourceData, m *Meta) error {
	if r.Update != nil {
		if err := r.Update(ctx, d, m); err != nil {
			_, kept := errors.AsType[keptState](err)
			d.Partial(!kept)
			return errors.Join(err, r.keepOldTags(d))
		}
	}
	if err := r.writeTags(ctx, d, m); err != nil {
		// The rest of the update stands. Read records which tags are left, if it still can.
		if kept := r.keepOldTags(d); kept != nil || ctx.Err() != nil {
			return errors.Join(err, kept)
		}
		return errors.Join(err, r.Read(ctx, d, m))
	}
	return r.Read(ctx, d, m)
}

func (r Resource) delete(ctx context.Context, d *schema.ResourceData, m *Meta) error {
	err := r.Delete(ctx, d, m)
	// Whether a delete whose reply was lost has run shows in the object.
	if isGone(err, d) || api.OutcomeUnknown(err) && isGone(r.Read(ctx, d, m), d) {
		return nil
	}
	return err
}

func (r Resource) importState(ctx context.Context, d *schema.ResourceData, meta any) ([]*schema.ResourceData, error) {
	m, _ := meta.(*Meta)
	// An argument that Read does not set would otherwise differ from its own default.
	defaults := Values{}
	for name, attribute := range r.Schema {
		if attribute.Default != nil {
			defaults[name] = attribute.Default
		}
	}
	if err := Set(d, defaults); err != nil {
		return nil, err
	}
	return []*schema.ResourceData{d}, r.Import(api.Refreshing(ctx), d, m)
}

func (r Resource) plan(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	m, _ := meta.(*Meta)
	if r.TagType != "" {
		if err := planTags(d, m.Tags); err != nil {
			return err
		}
	}
	if r.Plan == nil {
		return nil
	}
	return r.Plan(ctx, d, m)
}

// timed limits an operation by its timeouts block, or else the provider's timeout, or else the resource's default.
func (r Resource) timed(name string, operation Operation) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	if r.Timeout == 0 {
		return adapt(operation)
	}
	return adapt(func(ctx context.Context, d *schema.ResourceData, m *Meta) error {
		settings := ConfigOf(d)
		if name == schema.TimeoutDelete {
			settings = StateOf(d)
		}
		limit := r.Timeout
		if settings.Has("timeouts." + name) {
			limit = d.Timeout(name)
		} else if m.Timeout > 0 {
			limit = m.Timeout
		}
		ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("timed out after %s. Raise timeouts.%s to wait longer", limit, name))
		defer cancel()
		return operation(ctx, d, m)
	})
}

func isGone(err error, d *schema.ResourceData) bool {
	return errors.Is(err, ErrGone) || api.IsNotFound(err, d.Id())
}

// KeepState marks the error of an Update that has itself set the state to what now exists.
func KeepState(err error) error {
	if err == nil {
		return nil
	}
	return keptState{err}
}

type keptState struct{ error }

func (k keptState) Unwrap() error { return k.error }
