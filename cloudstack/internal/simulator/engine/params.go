package engine

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// DefaultMaxLength is the length of a string parameter, and of most text columns.
const DefaultMaxLength = 255

var (
	uuidPattern = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
	// holdsUUID is how the server tells a UUID from other text in an ID parameter.
	holdsUUID = regexp.MustCompile(strings.Trim(uuidPattern.String(), "^$"))
	mapKey    = regexp.MustCompile(`^([^\[\]]*)\[(-?\d+)\]\.([^\[\]]+)$`)
)

// A ParamMap is a parameter sent as name[i].field=value: the fields of each entry, in index order.
type ParamMap []map[string]string

// Merged reads the name[i].<key>=<value> convention.
func (m ParamMap) Merged() map[string]string {
	merged := map[string]string{}
	for _, entry := range m {
		maps.Copy(merged, entry)
	}
	return merged
}

// A Call is one request to a command.
type Call struct {
	// Envelope is the outer key of the answer, by which refusals name the command.
	Envelope string
	// Root says whether the root admin calls.
	Root bool
	// Params holds the values as sent, under lowercase names. Maps holds those that were sent as name[i].field.
	Params map[string]string
	Maps   map[string]ParamMap
	Paging Paging
	// JobID is set once an asynchronous command has its job.
	JobID string

	db *Database
}

// NewCall returns a call whose ID parameters name rows of this database.
func (db *Database) NewCall(envelope string, root bool) *Call {
	return &Call{Envelope: envelope, Root: root, Paging: Paging{Size: -1}, db: db}
}

// Unpack lowercases the parameter names and gathers the map parameters.
func (c *Call) Unpack(sent map[string]string) error {
	c.Params, c.Maps = make(map[string]string, len(sent)), map[string]ParamMap{}
	entries := map[string]map[int]map[string]string{}
	for key, value := range sent {
		if strings.ContainsFunc(value,
			func(r rune) bool { return r < ' ' && r != '\r' && r != '\n' || r == unicode.MaxASCII }) {
			return Failure(CodeInvalid,
				"Received value containing illegal ASCII non-printable characters for parameter %s", key)
		}
		if !strings.Contains(key, "[") {
			c.Params[strings.ToLower(key)] = value
			continue
		}
		parts := mapKey.FindStringSubmatch(key)
		if parts == nil {
			return Failure(CodeMalformed, "Unable to decode parameter %s; if specifying an object array, please use "+
				"parameter[index].field=XXX, e.g. userGroupList[0].group=httpGroup", key)
		}
		name := strings.ToLower(parts[1])
		index, _ := strconv.Atoi(parts[2])
		if entries[name] == nil {
			entries[name] = map[int]map[string]string{}
		}
		if entries[name][index] == nil {
			entries[name][index] = map[string]string{}
		}
		entries[name][index][parts[3]] = value
	}
	for name, byIndex := range entries {
		for _, index := range slices.Sorted(maps.Keys(byIndex)) {
			c.Maps[name] = append(c.Maps[name], byIndex[index])
		}
	}
	return nil
}

// A paramSpec is a parsed `param` tag.
type paramSpec struct {
	name, added            string
	required, since, admin bool
	maxLength              int
}

func parseSpec(field reflect.StructField) paramSpec {
	words := strings.Split(field.Tag.Get("param"), ",")
	spec := paramSpec{name: cmp.Or(words[0], strings.ToLower(field.Name)), maxLength: DefaultMaxLength}
	for _, word := range words[1:] {
		switch option, value, _ := strings.Cut(word, "="); option {
		case "required":
			spec.required = true
		case "since":
			spec.since = true
		case "admin":
			spec.admin = true
		case "added":
			spec.added = value
		case "max":
			spec.maxLength, _ = strconv.Atoi(value)
		default:
			panic("simulator: unknown param option " + word)
		}
	}
	return spec
}

// Bind fills the exported fields of a parameter struct, and of the structs that it embeds, or refuses as the server
// does.
//
// A field takes the parameter of its own lowercased name, or of the name in its tag, `param:"zoneid,required"`.
// The tag's options are required; since (a non-UUID in an ID parameter is dropped); admin (ignored unless the root
// admin calls); added=4.21 (ignored by older releases); and max=4096 (a string's length, by default 255).
//
// The types are string, bool, int (Java's Integer: empty is absent), int64 (Long: empty is refused), a pointer to one
// of them to tell absent from zero, []string, paramMap, and for ID parameters a row such as *zone, or []*zone. A row
// can be a removed one: soft-deleted, or a blank that stands for -1, for a row number that no row has, or for an item
// that since dropped from a list.
func (c *Call) Bind(params any) error {
	target := reflect.ValueOf(params).Elem()
	for _, field := range reflect.VisibleFields(target.Type()) {
		if field.Anonymous || !field.IsExported() {
			continue
		}
		spec, into := parseSpec(field), target.FieldByIndex(field.Index)
		if spec.admin && !c.Root || !c.db.AtLeast(spec.added) {
			continue
		}
		text, sent := c.Params[spec.name]
		if field.Type == reflect.TypeFor[ParamMap]() {
			into.Set(reflect.ValueOf(c.Maps[spec.name]))
			sent = !into.IsNil()
		} else if sent {
			if spec.required && text == "" {
				return Invalid("Invalid value provided for API arg: %s", spec.name)
			}
			if err := c.setParam(into, spec, text); err != nil {
				return err
			}
			if spec.required && into.Kind() == reflect.Pointer && into.IsNil() {
				return Invalid("Invalid value provided for API arg: %s", spec.name)
			}
		}
		if spec.required && !sent {
			return c.BadParam("missing parameter " + spec.name)
		}
	}
	return nil
}

// BadParam refuses a parameter in the words that the server uses before a command runs.
func (c *Call) BadParam(cause string) error {
	return Failure(CodeInvalid, "Unable to execute API command %s due to %s",
		strings.TrimSuffix(c.Envelope, "response"), cause)
}

func (c *Call) setParam(into reflect.Value, spec paramSpec, text string) error {
	kind := into.Type()
	if kind.Implements(reflect.TypeFor[Entity]()) {
		return c.setRow(into, spec, text)
	}
	switch kind.Kind() {
	case reflect.Pointer:
		if text == "" && kind.Elem().Kind() == reflect.Int {
			return nil
		}
		into.Set(reflect.New(kind.Elem()))
		return c.setParam(into.Elem(), spec, text)
	case reflect.Slice:
		return c.setList(into, spec, text)
	case reflect.String:
		if len(text) > spec.maxLength && len(utf16.Encode([]rune(text))) > spec.maxLength {
			return c.BadParam("invalid value. Value greater than max allowed length " + strconv.Itoa(spec.maxLength) +
				" for param: " + spec.name)
		}
		into.SetString(text)
	case reflect.Bool:
		into.SetBool(strings.EqualFold(text, "true"))
	case reflect.Int, reflect.Int64:
		bits := 64
		if kind.Kind() == reflect.Int {
			bits, text = 32, cmp.Or(text, "0")
		}
		number, err := strconv.ParseInt(text, 10, bits)
		if err != nil {
			return c.BadParam("invalid value " + text + " for parameter " + spec.name)
		}
		into.SetInt(number)
	default:
		panic("simulator: unsupported parameter type " + kind.String())
	}
	return nil
}

func (c *Call) setList(into reflect.Value, spec paramSpec, text string) error {
	spec.maxLength = len(text)
	into.Set(reflect.MakeSlice(into.Type(), 0, 0))
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		item := reflect.New(into.Type().Elem()).Elem()
		if err := c.setParam(item, spec, word); err != nil {
			return err
		}
		if item.Kind() == reflect.Pointer && item.IsNil() {
			item.Set(blankRow(item.Type(), word, 0))
		}
		into.Set(reflect.Append(into, item))
	}
	return nil
}

// setRow translates an ID parameter.
func (c *Call) setRow(into reflect.Value, spec paramSpec, text string) error {
	rows := c.db.tableFor(into.Type())
	if spec.since && text != "-1" && !holdsUUID.MatchString(text) {
		return nil
	}
	if row := rows.byID[strings.ToLower(text)]; row != nil {
		into.Set(reflect.ValueOf(row))
		return nil
	}
	num, err := strconv.ParseInt(text, 10, 64)
	at, exists := rows.position(num)
	switch {
	case err != nil:
		return c.BadParam("invalid value. Invalid parameter " + spec.name + " value=" + text +
			" due to incorrect long value " +
			"format, or entity does not exist or due to incorrect parameter annotation for the field in api cmd class.")
	case exists:
		into.Set(reflect.ValueOf(rows.rows[at]))
	case num > 0 || num == -1:
		into.Set(blankRow(into.Type(), text, num))
	default:
		return c.BadParam("invalid value. Invalid value provided for API arg: " + spec.name)
	}
	return nil
}

func blankRow(kind reflect.Type, id string, num int64) reflect.Value {
	row := reflect.New(kind.Elem())
	*row.Interface().(Entity).Base() = Record{ID: id, Num: num, Removed: true}
	return row
}
