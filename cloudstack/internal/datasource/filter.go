package datasource

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// maxExpression is the longest filter value, in bytes.
const maxExpression = 4096

// condition is one plain argument or one filter block.
type condition struct {
	name    string         // as the user wrote it
	value   string         // likewise
	pattern *regexp.Regexp // nil for a plain argument
	// literal is the text that a field must equal to be an exact match; "" if the value is no such text.
	literal string
	// exactOnly is set if no other text can match.
	exactOnly bool
	// unlikely is set for a literal such as "web-.*", which matches itself but is not worth a request.
	unlikely bool
}

func newFilter(name, value string) (condition, error) {
	pattern, err := regexp.Compile(value)
	if err != nil {
		return condition{}, fmt.Errorf("filter %q: %w", name, err)
	}
	c := condition{name: name, value: value, pattern: pattern}
	if c.literal, c.exactOnly = literalOf(value); c.literal != "" {
		return c, nil
	}
	// In "m1.small" the dot was most likely meant as a dot.
	if dotted, _ := literalOf(strings.ReplaceAll(value, ".", `\.`)); dotted != "" && pattern.MatchString(dotted) {
		c.literal = dotted
	} else if pattern.MatchString(value) {
		c.literal, c.unlikely = value, true
	}
	return c, nil
}

// literalOf returns the text that an expression spells out, unescaped, and whether both ends are anchored.
func literalOf(expression string) (text string, anchored bool) {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return "", false
	}
	parts := []*syntax.Regexp{parsed}
	if parsed.Op == syntax.OpConcat {
		parts = parsed.Sub
	}
	start, end := parts[0].Op == syntax.OpBeginText, parts[len(parts)-1].Op == syntax.OpEndText
	if start {
		parts = parts[1:]
	}
	if end {
		parts = parts[:len(parts)-1]
	}
	if len(parts) != 1 || parts[0].Op != syntax.OpLiteral || parts[0].Flags&syntax.FoldCase != 0 {
		return "", false
	}
	return string(parts[0].Rune), start && end
}

// test reports whether any of a field's values matches, and whether one does so exactly.
func (c condition) test(values []string) (matches, exact bool) {
	exact = c.literal != "" && slices.Contains(values, c.literal)
	return exact || c.pattern != nil && slices.ContainsFunc(values, c.pattern.MatchString), exact
}

func (c condition) String() string {
	if c.pattern == nil {
		return fmt.Sprintf("%s = %q", c.name, c.value)
	}
	return fmt.Sprintf("%s matching %q", c.name, c.value)
}

// fields are what a filter may name: attributes, block.attribute, and the fields of the API's reply.
type fields struct {
	attributes map[string]string // normal form to path
	reply      map[string][]int  // normal form to the index of the struct field
}

// NormalName returns the form in which the names in filter blocks are compared.
func NormalName(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), "_", ""))
}

func fieldsOf(attributes tf.Schema, row reflect.Type) fields {
	f := fields{attributes: map[string]string{"id": "id"}, reply: map[string][]int{}}
	for name, attribute := range attributes {
		if block, ok := attribute.Elem.(*schema.Resource); ok {
			for inner, nested := range block.Schema {
				if !attribute.Sensitive && !nested.Sensitive {
					f.attributes[NormalName(name+"."+inner)] = name + "." + inner
				}
			}
		} else if !attribute.Sensitive {
			f.attributes[NormalName(name)] = name
		}
	}
	for _, field := range reflect.VisibleFields(row) {
		tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		kind := field.Type
		if kind.Kind() == reflect.Pointer || kind.Kind() == reflect.Slice {
			kind = kind.Elem()
		}
		name := NormalName(tag)
		// As in decoding, a field hides one of the same name in an embedded struct.
		known, taken := f.reply[name]
		if name != "" && kind.Kind() != reflect.Struct && (!taken || len(field.Index) < len(known)) {
			f.reply[name] = field.Index
		}
	}
	return f
}

func (f fields) nameProblem(name string) string {
	if f.attributes[NormalName(name)] != "" || f.reply[NormalName(name)] != nil {
		return ""
	}
	others := slices.Sorted(maps.Keys(f.reply))
	others = slices.DeleteFunc(others, func(field string) bool { return f.attributes[field] != "" })
	names := append(slices.Sorted(maps.Values(f.attributes)), others...)
	return fmt.Sprintf("%q is not the name of a field. Use one of: %s", name, strings.Join(names, ", "))
}

// valuesOf returns a field of one row as text. Lists have several values, and maps one "key=value" per entry.
func (f fields) valuesOf(name string, row reflect.Value, flat tf.Values) []string {
	name = NormalName(name)
	outer, inner, nested := strings.Cut(f.attributes[name], ".")
	if _, flattened := flat[outer]; !flattened {
		index, isField := f.reply[name]
		if !isField {
			return nil
		}
		field, _ := row.FieldByIndexErr(index) // Below a nil pointer there is no value.
		return texts(field)
	}
	if !nested {
		return texts(reflect.ValueOf(flat[outer]))
	}
	var found []string
	blocks, _ := flat[outer].([]tf.Values)
	for _, block := range blocks {
		found = append(found, texts(reflect.ValueOf(block[inner]))...)
	}
	return found
}

func texts(value reflect.Value) (found []string) {
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Invalid:
	case reflect.Float32, reflect.Float64:
		found = []string{strconv.FormatFloat(value.Float(), 'f', -1, value.Type().Bits())}
	case reflect.Slice:
		for _, item := range value.Seq2() {
			found = append(found, fmt.Sprint(item))
		}
	case reflect.Map:
		for key, item := range value.Seq2() {
			found = append(found, fmt.Sprintf("%v=%v", key, item))
		}
		slices.Sort(found)
	default:
		found = []string{fmt.Sprint(value)}
	}
	return found
}

func (f fields) schema() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeSet, Optional: true, Description: "Further conditions. An object must meet all of them.",
		Elem: &schema.Resource{Schema: tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Check(f.nameProblem)),
				Description: "The field to test: an attribute, `block.attribute`, or a field of the API's reply. " +
					"Underscores in the name are ignored.",
			},
			"value": FilterValue(),
		}},
	}
}

// FilterValue is the schema of the value in a filter block.
func FilterValue() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.Check(expressionProblem),
		Description: "A regular expression. It matches any part of the field, unless you write `^` and `$`. " +
			"Numbers and booleans are matched as text, and the entries of a map as `key=value`.",
	}
}

func expressionProblem(expression string) string {
	if len(expression) > maxExpression {
		return fmt.Sprintf("has %d bytes, and the limit is %d. Shorten it", len(expression), maxExpression)
	}
	if _, err := syntax.Parse(expression, syntax.Perl); err != nil {
		return fmt.Sprintf("is not a regular expression (%v). To match that text, write %q",
			err, regexp.QuoteMeta(expression))
	}
	return ""
}
