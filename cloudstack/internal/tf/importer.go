package tf

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
)

// Import returns the importer of a kind. It accepts the forms that [ImportForms] lists, and sets project and
// project_id where the resource has them.
func Import(kind api.Kind) Operation {
	return ImportBy(ImportForms(kind), func(ctx context.Context, d *schema.ResourceData, m *Meta) error {
		return importObject(ctx, d, m, kind)
	})
}

// ImportBy returns an importer that finds its object in a way of its own. Its errors name the accepted forms.
func ImportBy(forms string, find Operation) Operation {
	return func(ctx context.Context, d *schema.ResourceData, m *Meta) error {
		given := d.Id()
		if err := find(ctx, d, m); err != nil {
			return fmt.Errorf("cannot import %q: %w. The accepted forms are %s", given, err, forms)
		}
		return nil
	}
}

// ImportForms lists the import IDs of a kind, as in "ID and NAME".
func ImportForms(kind api.Kind) string {
	forms, hint := []string{"ID"}, ""
	if len(kind.Names.Fields) > 0 {
		forms = append(forms, "NAME")
		if kind.Parent != nil {
			words := strings.Fields(kind.Parent.Noun)
			forms = append(forms, strings.ToUpper(words[len(words)-1])+"/NAME")
		}
		if kind.Owned {
			hint = " (/NAME for a name with a slash, outside projects)"
		}
	}
	if kind.Owned {
		for _, form := range forms {
			forms = append(forms, "PROJECT/"+form)
		}
	}
	last := len(forms) - 1
	if last == 0 {
		return "only ID"
	}
	return strings.Join(forms[:last], ", ") + " and " + forms[last] + hint
}

func importObject(ctx context.Context, d *schema.ResourceData, m *Meta, kind api.Kind) error {
	if !kind.Owned {
		id, err := lookup.ID(ctx, m.Client, kind, d.Id(), nil)
		if err == nil {
			d.SetId(id)
		}
		return err
	}
	project, object, explicit := SplitImportID(d.Id())
	if !explicit {
		project = m.Project
	}
	err := importFrom(ctx, d, m, kind, project, object)
	// What stands before the slash may be the parent and not a project.
	if explicit && kind.Parent != nil && errors.Is(err, lookup.ErrMissing) &&
		importFrom(ctx, d, m, kind, m.Project, d.Id()) == nil {
		return nil
	}
	return err
}

func importFrom(ctx context.Context, d *schema.ResourceData, m *Meta, kind api.Kind, project, object string) error {
	var projectID string
	if project != "" {
		var err error
		if projectID, err = lookup.ID(ctx, m.Client, kinds.Project, project, nil); err != nil {
			return err
		}
	}
	id, err := lookup.ID(ctx, m.Client, kind, object, InProject(projectID))
	if err != nil {
		return err
	}
	d.SetId(id)
	values := Values{"project": project, "project_id": projectID}
	maps.DeleteFunc(values, func(key string, _ any) bool { return resourceOf(ctx).Schema[key] == nil })
	return Set(d, values)
}

// SplitImportID splits "PROJECT/OBJECT" at its first slash, trimming spaces. explicit is false if there is no slash.
func SplitImportID(id string) (project, object string, explicit bool) {
	project, object, explicit = strings.Cut(id, "/")
	if !explicit {
		project, object = "", project
	}
	return strings.TrimSpace(project), strings.TrimSpace(object), explicit
}
