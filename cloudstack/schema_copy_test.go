package cloudstack_test

import (
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/mitchellh/copystructure"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack"
)

// Package plugin tells copystructure how to copy a schema. The result must be the one of its own walk.
func TestEverySchemaIsCopiedAsTheSDKWouldCopyIt(t *testing.T) {
	require.Contains(t, copystructure.Copiers, reflect.TypeFor[schema.Schema]())
	walking := copystructure.Config{
		Copiers: map[reflect.Type]copystructure.CopierFunc{}, ShallowCopiers: map[reflect.Type]struct{}{},
	}
	for name, resource := range cloudstack.Provider().ResourcesMap {
		ours := schema.InternalMap(resource.Schema)
		walked, err := walking.Copy(ours)
		require.NoError(t, err)
		copied := ours.DeepCopy()
		assert.Empty(t, difference(reflect.ValueOf(walked), reflect.ValueOf(copied)), name)
	}
}

func TestForceNewOnACopyLeavesTheSchemaAlone(t *testing.T) {
	inner, item := &schema.Schema{Type: schema.TypeString}, &schema.Schema{Type: schema.TypeString}
	original := schema.InternalMap{
		"block": {Type: schema.TypeList, Elem: &schema.Resource{Schema: map[string]*schema.Schema{"inner": inner}}},
		"list":  {Type: schema.TypeList, Elem: item},
	}
	copied := original.DeepCopy()
	copied["block"].ForceNew = true
	copied["block"].Elem.(*schema.Resource).Schema["inner"].ForceNew = true
	copied["list"].Elem.(*schema.Schema).ForceNew = true
	assert.False(t, original["block"].ForceNew || inner.ForceNew || item.ForceNew)
}

// difference returns the path to a part in which two values differ, or "". Unlike reflect.DeepEqual, it compares
// functions by their address.
func difference(a, b reflect.Value) string {
	parts := map[string][2]reflect.Value{}
	switch {
	case a.Kind() != b.Kind():
		return " (kind)"
	case a.Kind() == reflect.Pointer || a.Kind() == reflect.Interface:
		parts[""] = [2]reflect.Value{a.Elem(), b.Elem()}
	case a.Kind() == reflect.Struct:
		for i := range a.NumField() {
			parts["."+a.Type().Field(i).Name] = [2]reflect.Value{a.Field(i), b.Field(i)}
		}
	case a.Kind() == reflect.Map && a.Len() == b.Len():
		for key, value := range a.Seq2() {
			parts["."+key.String()] = [2]reflect.Value{value, b.MapIndex(key)}
		}
	case a.Kind() == reflect.Func:
		if a.Pointer() != b.Pointer() {
			return " (function)"
		}
	case a.IsValid() && !reflect.DeepEqual(a.Interface(), b.Interface()):
		return " (value)"
	}
	for step, pair := range parts {
		if path := difference(pair[0], pair[1]); path != "" {
			return step + path
		}
	}
	return ""
}
