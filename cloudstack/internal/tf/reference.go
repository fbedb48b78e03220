package tf

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
)

// Reference returns the schema of an argument that takes a name or an ID, with the computed <key>_id and <key>_name
// beside it. Changing from one form of an object to the other shows no diff, and neither does following the object
// to the name that the same plan gives it.
func Reference(key string, argument schema.Schema) Schema {
	noun := kinds.Spell(strings.ReplaceAll(key, "_", " "))
	argument.Type, argument.ValidateDiagFunc = schema.TypeString, Text(MaxText)
	argument.DiffSuppressFunc = func(_, _, planned string, d *schema.ResourceData) bool {
		return refersToState(d, key, planned)
	}
	if argument.Required {
		argument.ValidateDiagFunc = NonZero(argument.ValidateDiagFunc)
	}
	return Schema{
		key:           &argument,
		key + "_id":   ComputedText("ID of the " + noun + "."),
		key + "_name": ComputedText("Name of the " + noun + "."),
	}
}

func refersToState(d *schema.ResourceData, key, written string) bool {
	old := Old(d)
	object := lookup.Ref{ID: Get[string](old, key+"_id"), Name: Get[string](old, key+"_name")}
	return d.Id() != "" && (object.Is(written) || willBeNamed(object.ID, written))
}

// FlattenReference returns the values of a [Reference]. The argument keeps the form in which it was written; after
// an import it is the name.
func FlattenReference(d Getter, key string, object lookup.Ref) Values {
	value := Get[string](d, key)
	switch {
	case object.Is(value):
	case api.IsUUID(value):
		value = object.ID
	default:
		value = cmp.Or(object.Name, object.ID)
	}
	return Values{key: value, key + "_id": object.ID, key + "_name": object.Name}
}

// keepRenamed makes a Read leave a ForceNew [Reference] as written while it leads to the same object. Otherwise
// renaming a zone, a project or a template would plan to destroy all that names it, and the old name would then create
// nothing.
func keepRenamed(arguments Schema, read Operation) Operation {
	return func(ctx context.Context, d *schema.ResourceData, m *Meta) error {
		if err := read(ctx, d, m); err != nil {
			return err
		}
		kept := Values{}
		for key, argument := range arguments {
			if !argument.ForceNew || arguments[key+"_id"] == nil || arguments[key+"_name"] == nil {
				continue
			}
			written, id := Get[string](Old(d), key), Get[string](Old(d), key+"_id")
			if written != "" && id != "" && id == Get[string](d, key+"_id") {
				kept[key] = written
			}
		}
		return Set(d, kept)
	}
}

// PlanReference marks the computed half of references that change in place as not yet known.
func PlanReference(d *schema.ResourceDiff, keys ...string) error {
	for _, key := range keys {
		if d.Id() == "" || !Changing(d, key) {
			continue
		}
		for _, computed := range []string{key + "_id", key + "_name"} {
			if err := d.SetNewComputed(computed); err != nil {
				return err
			}
		}
	}
	return nil
}

// Changing reports whether the plan changes an argument or anything inside it. Unlike ResourceDiff.HasChange, it
// leaves out suppressed diffs.
func Changing(d *schema.ResourceDiff, keys ...string) bool {
	for _, key := range keys {
		for _, changed := range d.GetChangedKeysPrefix(key) {
			if changed == key || strings.HasPrefix(changed, key+".") {
				return true
			}
		}
	}
	return false
}

// ProjectSchema is the project argument of whatever can live in a project, as a [Reference].
func ProjectSchema() Schema {
	return Reference("project", schema.Schema{
		Optional: true, Computed: true, ForceNew: true,
		Description: "Name or ID of the project that owns the object. If you leave this out, the object goes into " +
			"the project of its parent object or, if it has no parent, into the provider's `project`.",
	})
}

// FlattenProject returns the values of [ProjectSchema].
func FlattenProject(d Getter, id, name string) Values {
	return FlattenReference(d, "project", lookup.Ref{ID: id, Name: name})
}

// InProject returns the parameters that put a request in the project with this ID; none for "".
func InProject(projectID string) api.Params {
	if projectID == "" {
		return api.Params{}
	}
	return api.Params{"projectid": projectID}
}
