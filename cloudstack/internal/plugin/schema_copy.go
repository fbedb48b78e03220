package plugin

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/mitchellh/copystructure"
)

// For each plan of each resource, the SDK copies the whole schema, because CustomizeDiff may set ForceNew in it. It
// does so with copystructure, whose walk over every field took over a third of the provider's time. That library lets a
// program say how one type is copied.
func init() {
	copystructure.Copiers[reflect.TypeFor[schema.Schema]()] = func(value any) (any, error) {
		attribute, _ := value.(schema.Schema)
		return copyAttribute(attribute), nil
	}
	// The walk goes on inside a value that has been copied in this way, unless it is told to stop at blocks.
	copystructure.ShallowCopiers[reflect.TypeFor[*schema.Resource]()] = struct{}{}
}

// copyAttribute copies an attribute and those inside it. The copy shares the lists of names, such as ConflictsWith,
// which nothing changes.
func copyAttribute(attribute schema.Schema) schema.Schema {
	switch element := attribute.Elem.(type) {
	case *schema.Schema:
		attribute.Elem = new(copyAttribute(*element))
	case *schema.Resource:
		block := *element
		block.Schema = make(map[string]*schema.Schema, len(element.Schema))
		for name, inner := range element.Schema {
			block.Schema[name] = new(copyAttribute(*inner))
		}
		attribute.Elem = &block
	}
	return attribute
}
