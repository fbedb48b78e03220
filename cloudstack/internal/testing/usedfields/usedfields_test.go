// Package usedfields keeps the list of the reply fields that the provider reads equal to its code.
package usedfields

import (
	"flag"
	"go/types"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

const (
	listFile = "../../api/used_fields.txt"
	sdkPath  = "github.com/apache/cloudstack-go/v2/cloudstack"
)

var update = flag.Bool("update", false, "write the list instead of checking it")

func TestListOfUsedFieldsIsCurrent(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedTypes | packages.NeedTypesInfo | packages.NeedSyntax, Dir: "../..",
	}, "./...")
	require.NoError(t, err)
	used := map[string][]string{}
	for _, p := range loaded {
		if strings.Contains(p.PkgPath, "/testing/") || strings.Contains(p.PkgPath, "/simulator") {
			continue
		}
		require.Empty(t, p.Errors)
		for _, object := range p.TypesInfo.Uses {
			field, ok := object.(*types.Var)
			if !ok || !field.IsField() || field.Pkg().Path() != sdkPath {
				continue
			}
			if owner := replyStructOf(field); owner != "" {
				used[owner] = append(used[owner], field.Name())
			}
		}
	}
	var list strings.Builder
	list.WriteString("# Written by go generate. Do not edit.\n")
	for _, name := range slices.Sorted(maps.Keys(used)) {
		slices.Sort(used[name])
		list.WriteString(name + ": " + strings.Join(slices.Compact(used[name]), " ") + "\n")
	}
	if *update {
		require.NoError(t, os.WriteFile(listFile, []byte(list.String()), 0o600))
	}
	kept, err := os.ReadFile(listFile)
	require.NoError(t, err)
	require.Equal(t, list.String(), string(kept), "run: go generate ./cloudstack/internal/api")
}

var replyStructs = map[*types.Var]string{}

// replyStructOf returns the name of the struct that declares a field, or "" if the field is not decoded from JSON.
func replyStructOf(field *types.Var) string {
	if _, known := replyStructs[field]; !known {
		scope := field.Pkg().Scope()
		replyStructs[field] = ""
		for _, name := range scope.Names() {
			fields, _ := scope.Lookup(name).Type().Underlying().(*types.Struct)
			for i := 0; fields != nil && i < fields.NumFields(); i++ {
				if fields.Tag(i) != "" {
					replyStructs[fields.Field(i)] = name
				}
			}
		}
	}
	return replyStructs[field]
}
