package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// kindsOf returns the lists that hold a resource's objects; none if it has no list block.
func kindsOf(r tf.Resource) []api.Kind {
	switch {
	case r.List.Unlisted != "":
		return nil
	case r.List.Kinds == nil && r.Kind.Command != "":
		return []api.Kind{r.Kind}
	}
	return r.List.Kinds
}

// Arguments returns the schema of a resource's list block, or nil if it has none.
func Arguments(built *schema.Resource) tf.Schema {
	r := tf.Describe(built)
	kinds := kindsOf(r)
	if len(kinds) == 0 {
		return nil
	}
	text := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
			Description: description,
		}
	}
	arguments := tf.Schema{"filter": filterSchema(r.Schema)}
	if kinds[0].Owned || r.Schema["project"] != nil || r.Schema["project_id"] != nil {
		arguments["project"] = text("Name or ID of the project to search. Defaults to the provider's `project`. " +
			"Without either, the search covers everything that you may see, inside and outside projects.")
	}
	if r.Schema["zone"] != nil || r.Schema["zone_id"] != nil {
		arguments["zone"] = text("Name or ID of the zone to search.")
	}
	if r.Schema["name"] != nil || r.NamedBy != nil {
		arguments["name"] = text("Lists only the objects with this name, in any letter case.")
	}
	if r.TagType != "" {
		arguments["tags"] = &schema.Schema{
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true,
			Description: "Lists only the objects that have all of these tags.",
		}
	}
	for _, parent := range parentsOf(r) {
		arguments[parent.Path] = &schema.Schema{
			Type: schema.TypeString, Optional: true,
			ValidateDiagFunc: tf.NonZero(tf.UUID("Names are not accepted here")),
			Description:      fmt.Sprintf("Lists only the objects of the %s with this ID.", parent.Kind.Noun),
		}
	}
	return arguments
}

// parentsOf returns the arguments that hold the ID of an object to which the resource's object belongs.
func parentsOf(r tf.Resource) []tf.Need {
	return slices.DeleteFunc(slices.Clone(r.Needs), func(need tf.Need) bool {
		argument := r.Schema[need.Path]
		if argument == nil || !strings.HasSuffix(need.Path, "_id") || need.Path == "zone_id" ||
			need.Path == "project_id" || slices.Contains(r.List.NotBy, need.Path) {
			return true
		}
		return need.Ownership == tf.Unrelated && !argument.ForceNew &&
			(r.Kind.Parent == nil || r.Kind.Parent.Command != need.Kind.Command)
	})
}

func filterSchema(attributes tf.Schema) *schema.Schema {
	notSecret := func(name string) string {
		if _, attribute := findAttribute(attributes, name); attribute != nil && attribute.Sensitive {
			return fmt.Sprintf("is %q, which is secret. Filter by another field", name)
		}
		return ""
	}
	return &schema.Schema{
		Type: schema.TypeList, Optional: true, Description: "Further conditions. An object must meet all of them.",
		Elem: &schema.Resource{Schema: tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Check(notSecret)),
				Description: "The field to test: an attribute of the resource, `block.attribute`, or a field of the " +
					"API's reply. Underscores in the name are ignored.",
			},
			"value": datasource.FilterValue(),
		}},
	}
}

// blockOf returns the arguments of a list block as the protocol describes them.
func blockOf(arguments tf.Schema) *tfprotov5.SchemaBlock {
	block := &tfprotov5.SchemaBlock{}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		argument := arguments[name]
		if nested, isBlock := argument.Elem.(*schema.Resource); isBlock {
			block.BlockTypes = append(block.BlockTypes, &tfprotov5.SchemaNestedBlock{
				TypeName: name, Nesting: tfprotov5.SchemaNestedBlockNestingModeList, Block: blockOf(nested.Schema),
			})
			continue
		}
		attribute := &tfprotov5.SchemaAttribute{
			Name: name, Type: tftypes.String, Required: argument.Required, Optional: argument.Optional,
			Description: argument.Description,
		}
		if argument.Type == schema.TypeMap {
			attribute.Type = tftypes.Map{ElementType: tftypes.String}
		}
		block.Attributes = append(block.Attributes, attribute)
	}
	return block
}

// decodeArguments returns what a list block says, and what is wrong with it.
func (s *server) decodeArguments(
	typeName string, encoded *tfprotov5.DynamicValue,
) (tf.Config, []*tfprotov5.Diagnostic) {
	const summary = "Invalid list block"
	arguments := schema.InternalMap(Arguments(s.resource(typeName)))
	if arguments == nil {
		return tf.Config{}, failure(summary, fmt.Errorf("%s cannot be listed", typeName))
	}
	block := arguments.CoreConfigSchema()
	config := cty.NullVal(block.ImpliedType())
	if encoded != nil && len(encoded.MsgPack) > 0 {
		var err error
		if config, err = msgpack.Unmarshal(encoded.MsgPack, config.Type()); err != nil {
			return tf.Config{}, failure(summary, err)
		}
	}
	var problems []*tfprotov5.Diagnostic
	if !config.IsNull() && config.IsKnown() {
		for _, found := range arguments.Validate(terraform.NewResourceConfigShimmed(config, block)) {
			problems = append(problems, &tfprotov5.Diagnostic{
				Severity: tfprotov5.DiagnosticSeverityError, Summary: found.Summary, Detail: found.Detail,
			})
		}
	}
	return tf.NewConfig(config), problems
}

func (s *server) ValidateListResourceConfig(
	_ context.Context, request *tfprotov5.ValidateListResourceConfigRequest,
) (*tfprotov5.ValidateListResourceConfigResponse, error) {
	_, problems := s.decodeArguments(request.TypeName, request.Config)
	return &tfprotov5.ValidateListResourceConfigResponse{Diagnostics: problems}, nil
}
