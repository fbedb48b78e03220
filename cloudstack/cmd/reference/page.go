package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/query"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A page is what the layout prints about one type.
type page struct {
	Name, Title, Subcategory string
	// Summary is the first sentence of Description, without markup.
	Summary, Description string
	Release              string
	Example, Import      string
	// Identity is the attribute that identifies a resource, and Unlisted says why it has no list block.
	Identity, Unlisted string
	// Required, Optional and Attributes are lines of Markdown lists.
	Required, Optional, Attributes []string
	// Operations names what the timeouts block can limit, and Minutes is the default for each.
	Operations string
	Minutes    int
}

func newPage(name, title, subcategory string, built *schema.Resource) page {
	r := tf.Describe(built)
	p := page{
		Name: name, Title: title, Subcategory: subcategory, Description: built.Description,
		Release: string(r.Since[""]),
	}
	first, _, _ := strings.Cut(strings.Join(strings.Fields(built.Description), " "), ". ")
	p.Summary = strings.ReplaceAll(strings.TrimSuffix(first, "."), "`", "") + "."
	for _, key := range slices.Sorted(maps.Keys(built.Schema)) {
		attribute := built.Schema[key]
		lines := describe(r, key, attribute, "")
		switch {
		case attribute.Required:
			p.Required = append(p.Required, lines...)
		case attribute.Optional:
			p.Optional = append(p.Optional, lines...)
		default:
			p.Attributes = append(p.Attributes, lines...)
		}
	}
	if built.Timeouts != nil {
		p.Operations, p.Minutes = "`create` and `delete`", int(r.Timeout.Minutes())
		if built.Timeouts.Update != nil {
			p.Operations = "`create`, `update` and `delete`"
		}
	}
	return p
}

// ShortName is the type's name without the provider's, which is also the name of its page.
func (p page) ShortName() string { return strings.TrimPrefix(p.Name, "cloudstack_") }

// newListPage returns the page of a resource's list block.
func newListPage(name, subcategory string, built *schema.Resource) page {
	r, arguments := tf.Describe(built), query.Arguments(built)
	description := fmt.Sprintf("Finds the objects that `%s` can import. %s", name, r.List.Note)
	p := newPage(name, lists.title, subcategory, &schema.Resource{
		Description: strings.TrimSpace(description), Schema: arguments,
	})
	p.Description += fmt.Sprintf("\n\nWrite the block in a file whose name ends in `.tfquery.hcl`, and run "+
		"`terraform query`. That needs Terraform 1.14 or later. The arguments go into the `config` block. Without "+
		"`limit`, the list stops after 100 objects. With `include_resource = true`, each result has the attributes "+
		"of [the resource](../r/%s.md), apart from the secret ones. See "+
		"[Adopting a cloud](../guides/adopting-a-cloud.md).", p.ShortName())
	p.Release, p.Example = string(r.Since[""]), listExample(name, arguments)
	return p
}

func listExample(name string, arguments tf.Schema) string {
	config := ""
	switch {
	case arguments["project"] != nil:
		config = `project = "research"`
	case arguments["zone"] != nil:
		config = `zone = "Sandbox-simulator"`
	}
	if config != "" {
		config = "  config {\n    " + config + "\n  }\n"
	}
	return fmt.Sprintf("list %q \"all\" {\n  provider = cloudstack\n  limit    = 1000\n%s}", name, config)
}

// describe returns the list item of an attribute, followed by those of the attributes inside it.
func describe(r tf.Resource, path string, attribute *schema.Schema, indent string) []string {
	name := path[strings.LastIndex(path, ".")+1:]
	sentences := append([]string{strings.Join(strings.Fields(attribute.Description), " ")},
		facts(r, path, attribute)...)
	lines := []string{
		fmt.Sprintf("%s- `%s` (%s) %s", indent, name, traits(attribute, indent != ""), strings.Join(sentences, " ")),
	}
	if block, ok := attribute.Elem.(*schema.Resource); ok {
		for _, key := range slices.Sorted(maps.Keys(block.Schema)) {
			inner := *block.Schema[key]
			// The SDK replaces a resource for any change inside a set that is ForceNew.
			inner.ForceNew = inner.ForceNew || attribute.ForceNew && attribute.Type == schema.TypeSet &&
				isArgument(&inner)
			lines = append(lines, describe(r, path+".0."+key, &inner, indent+"  ")...)
		}
	}
	return lines
}

func isArgument(attribute *schema.Schema) bool { return attribute.Required || attribute.Optional }

// facts returns the sentences that the schema implies: the default, the release, and whether a change replaces.
func facts(r tf.Resource, path string, attribute *schema.Schema) (sentences []string) {
	switch value := attribute.Default.(type) {
	case nil:
	case string:
		if value != "" {
			sentences = append(sentences, fmt.Sprintf("The default is `%q`.", value))
		}
	default:
		sentences = append(sentences, fmt.Sprintf("The default is `%v`.", value))
	}
	for _, key := range slices.Sorted(maps.Keys(r.Since)) {
		if key == path {
			sentences = append(sentences, fmt.Sprintf("It needs CloudStack %s or later.", r.Since[key]))
		} else if value, found := strings.CutPrefix(key, path+"="); found {
			sentences = append(sentences,
				fmt.Sprintf("The value `%s` needs CloudStack %s or later.", value, r.Since[key]))
		}
	}
	if release := r.ChangeSince[path]; release != "" {
		sentences = append(sentences, fmt.Sprintf("Changing it needs CloudStack %s or later.", release))
	}
	if attribute.ForceNew && isArgument(attribute) && !ignoresChanges(attribute) {
		sentences = append(sentences, "**Changing it replaces the resource.**")
	}
	return sentences
}

// ignoresChanges reports whether a change of the argument never reaches a plan.
func ignoresChanges(attribute *schema.Schema) bool {
	return strings.Contains(attribute.Description, tf.KeptOnChange) ||
		reflect.ValueOf(attribute.DiffSuppressFunc).Pointer() == reflect.ValueOf(tf.AfterCreation).Pointer()
}

// traits returns the type of an attribute, and what else users must know to write it.
func traits(attribute *schema.Schema, nested bool) string {
	found := []string{typeName(attribute)}
	for trait, has := range map[string]bool{
		"required": nested && attribute.Required, "optional": nested && attribute.Optional,
		"sensitive": attribute.Sensitive, "write-only": attribute.WriteOnly, "deprecated": attribute.Deprecated != "",
	} {
		if has {
			found = append(found, trait)
		}
	}
	slices.Sort(found[1:])
	return strings.Join(found, ", ")
}

var typeNames = map[schema.ValueType]string{
	schema.TypeString: "string", schema.TypeInt: "number", schema.TypeFloat: "number", schema.TypeBool: "boolean",
	schema.TypeList: "list", schema.TypeSet: "set", schema.TypeMap: "map",
}

func typeName(attribute *schema.Schema) string {
	switch element := attribute.Elem.(type) {
	case *schema.Schema:
		return typeNames[attribute.Type] + " of " + typeNames[element.Type] + "s"
	case *schema.Resource:
		switch {
		case !isArgument(attribute):
			return typeNames[attribute.Type] + " of objects"
		case attribute.MaxItems == 1:
			return "one block"
		}
		return "repeatable block"
	}
	return typeNames[attribute.Type]
}
