package tf

import "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

// Computed is the schema of a read-only primitive.
func Computed(kind schema.ValueType, description string) *schema.Schema {
	return &schema.Schema{Type: kind, Computed: true, Description: description}
}

// ComputedText is the schema of a read-only string.
func ComputedText(description string) *schema.Schema { return Computed(schema.TypeString, description) }

// RequiredText is the schema of a name, or of any other text that must be given and changes in place.
func RequiredText(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Required: true, ValidateDiagFunc: NonZero(Text(MaxText)), DiffSuppressFunc: SameJSON,
		Description: description,
	}
}

// OptionalText is the schema of a text that may be left out.
func OptionalText(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, ValidateDiagFunc: Text(MaxText), Description: description,
	}
}

// IDArgument is the schema of an optional argument that takes an ID. remedy is that of [UUID].
func IDArgument(description, remedy string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, ValidateDiagFunc: UUID(remedy), Description: description,
	}
}

// Choice is the schema of an optional argument that takes one of the choices in any letter case. Read it with [Chosen].
func Choice(description string, choices ...string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, ValidateDiagFunc: OneOf(choices...), DiffSuppressFunc: IgnoreCase,
		Description: description,
	}
}

// Required changes an optional argument into one that must be given, and must not be zero.
func Required(argument *schema.Schema) *schema.Schema {
	argument.Required, argument.Optional, argument.Computed = true, false, false
	argument.ValidateDiagFunc = NonZero(argument.ValidateDiagFunc)
	return argument
}

// OrComputed changes an optional argument so that it has the server's value when it is left out.
func OrComputed(argument *schema.Schema) *schema.Schema {
	argument.Computed = true
	return argument
}

// ForceNew changes an argument so that a new value replaces the resource.
func ForceNew(argument *schema.Schema) *schema.Schema {
	argument.ForceNew = true
	return argument
}

// ReadOnly returns a resource's schema as the attributes of a data source.
func ReadOnly(arguments Schema) Schema {
	attributes := make(Schema, len(arguments))
	for name, argument := range arguments {
		attribute := &schema.Schema{
			Type: argument.Type, Computed: true, Sensitive: argument.Sensitive, Description: argument.Description,
		}
		switch element := argument.Elem.(type) {
		case *schema.Resource:
			attribute.Elem = &schema.Resource{Schema: ReadOnly(element.Schema)}
		case *schema.Schema:
			attribute.Elem = &schema.Schema{Type: element.Type}
		}
		attributes[name] = attribute
	}
	return attributes
}

// KeptOnChange is the sentence for a ForceNew argument whose change the resource's plan drops. The manual then does not
// say that a change replaces the resource.
const KeptOnChange = "A change is not carried out unless you apply with `-replace`, and the plan warns about that."
