// Package tf holds what every resource and data source shares: the life cycle, the owner, the checks of a plan,
// typed access to values, validators, import IDs and tags.
package tf

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"sync"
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

	shared sync.Map // reflect.Type to its one value
}

// Shared returns the one T that all resources share during this run of the provider. It starts as a zero value, and
// needs a lock of its own.
func Shared[T any](m *Meta) *T {
	entry, _ := m.shared.LoadOrStore(reflect.TypeFor[T](), new(T))
	value, _ := entry.(*T)
	return value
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
	// Kind is the kind of object that the resource makes. It is empty for a link or a list of rules.
	Kind api.Kind
	// NamedBy lists the arguments that can give the object its name. It defaults to "name".
	NamedBy []string
	// Needs lists the arguments that name other objects. The plan checks that those exist.
	Needs []Need
	// Since gives the first CloudStack release that knows an argument, one value of it ("state=Inactive"), or under
	// "" the whole resource. ChangeSince gives the first release that can change an argument in place. An older server
	// is refused.
	Since, ChangeSince map[string]api.Release

	// Create sets the ID as soon as it is known; an error after that leaves the resource tainted. Read follows it.
	Create Operation
	// Read fills the state. The resource leaves the state only if the error says that this very object is gone.
	Read Operation
	// Update is followed by Read. If it fails, the old state is kept, unless the error is wrapped by [KeepState].
	Update Operation
	// Delete is followed by Read if it fails, and has succeeded after all if the object is gone.
	Delete Operation
	// Import turns the ID that the user gave into the resource's own, and sets whatever Read cannot.
	Import Operation
	// Identity is the attribute that holds what Import takes to find this very object. It defaults to "id".
	Identity string
	// List says how terraform query finds the objects. A resource that has a Kind seldom needs it.
	List Listing
	// NotGenerated lists optional, computed arguments that generated configuration leaves out, because their value is
	// only that of the moment.
	NotGenerated []string

	// Plan refuses bad input, warns, and adjusts the plan. It may ask the server only if m.Client.Configured().
	Plan func(context.Context, *schema.ResourceDiff, *Meta) error
	// PlanDelete is told the state of an object that the plan destroys or replaces. It can only warn.
	PlanDelete func(ctx context.Context, state Config, m *Meta)
	// CheckDelete can refuse a destroy that is no part of a replacement.
	CheckDelete func(state Config, m *Meta) error
	// Validate checks the configuration alone.
	Validate func(Config) diag.Diagnostics

	// Resumes lets the Delete of a tainted resource see what replaces it, through [Successor].
	Resumes bool
	// RefusesIgnored marks each new object in its private state, for a Plan that calls [Ignored].
	RefusesIgnored bool

	// LongSet names a set that can have hundreds of blocks. Read and Plan must get its stored blocks from [StateOf],
	// and Read must store them with [Set]. Its DiffSuppressFunc must give one answer for the whole set.
	LongSet string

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
		Schema:               Merge(Schema{"id": ComputedText("ID of the resource.")}, r.Schema),
		SchemaVersion:        len(r.Upgraders),
		StateUpgraders:       r.Upgraders,
		CreateWithoutTimeout: r.timed(schema.TimeoutCreate, r.create),
		ReadWithoutTimeout:   r.adapt(r.refresh),
		DeleteWithoutTimeout: r.timed(schema.TimeoutDelete, r.delete),
		CustomizeDiff:        r.plan,
	}
	descriptions.Store(built, r)
	if r.Import != nil {
		built.Importer = &schema.ResourceImporter{StateContext: r.importState}
	}
	if r.TagType != "" {
		built.Schema = Merge(built.Schema, tagSchema())
	}
	if r.Update != nil || r.TagType != "" || hasWriteOnly(r.Schema) {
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
			func(_ context.Context, request schema.ValidateResourceConfigFuncRequest,
				response *schema.ValidateResourceConfigFuncResponse) {
				response.Diagnostics = r.Validate(Config{request.RawConfig})
			},
		}
	}
	return built
}

// descriptions maps each built resource to the Resource that it was built from.
var descriptions sync.Map

// Describe returns the Resource that built a resource, for what the SDK's own type has no place for.
func Describe(built *schema.Resource) Resource {
	entry, _ := descriptions.Load(built)
	r, _ := entry.(Resource)
	return r
}

type resourceKey struct{}

// within returns a context from which the shared functions learn which resource they work for.
func (r Resource) within(ctx context.Context) context.Context {
	return context.WithValue(api.Changing(ctx, r.Kind), resourceKey{}, r)
}

func resourceOf(ctx context.Context) Resource {
	r, _ := ctx.Value(resourceKey{}).(Resource)
	return r
}

func (r Resource) adapt(operation Operation) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return adapt(func(ctx context.Context, d *schema.ResourceData, m *Meta) error {
		defer reveal(ctx, d)()
		ctx = r.withSecrets(r.within(ctx), ConfigOf(d), StateOf(d))
		return redacted(ctx, operation(ctx, d, m))
	})
}

func (r Resource) create(ctx context.Context, d *schema.ResourceData, m *Meta) error {
	if err := m.awaitZone(ctx, ConfigOf(d)); err != nil {
		return err
	}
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
	Shared[plannedObjects](m).noteRefreshed(r, d)
	if r.TagType != "" && Imported(ctx) {
		adoptDefaultTags(ctx, d)
	}
	return err
}

func (r Resource) update(ctx context.Context, d *schema.ResourceData, m *Meta) error {
	if err := r.checkRelease(ctx, m, ConfigOf(d), d.HasChange); err != nil {
		d.Partial(true)
		return errors.Join(err, r.keepOldTags(d))
	}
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
	for attempt := 0; ; attempt++ {
		err := r.Delete(ctx, d, m)
		if _, lost := errors.AsType[sideLoss](err); lost {
			return err
		}
		if err == nil || isGone(err, d) {
			return nil
		}
		if ctx.Err() != nil {
			return err
		}
		// The server has many ways to say that an object was gone already, and a lost reply says nothing.
		unread := r.Read(ctx, d, m)
		if isGone(unread, d) {
			return nil
		}
		if unread != nil || !m.Client.MayResend(ctx, err, attempt) {
			return err
		}
	}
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
	return []*schema.ResourceData{d}, r.Import(api.Refreshing(r.within(ctx)), d, m)
}

func (r Resource) plan(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	defer reveal(ctx, d)()
	m, _ := meta.(*Meta)
	if r.TagType != "" {
		if err := planTags(d, m.Tags); err != nil {
			return err
		}
	}
	ctx = r.withSecrets(r.within(ctx), ConfigOf(d), StateOf(d))
	if m.Client.Configured() {
		if err := r.planRelease(ctx, d, m); err != nil {
			return err
		}
		if err := r.planNeeds(ctx, d, m); err != nil {
			return err
		}
	}
	if r.Plan == nil {
		return nil
	}
	return redacted(ctx, r.Plan(ctx, d, m))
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

// SideLoss marks the error of a Delete that took something else with it. Such an error fails the apply even though the
// object itself is gone.
func SideLoss(err error) error { return sideLoss{err} }

type sideLoss struct{ error }
