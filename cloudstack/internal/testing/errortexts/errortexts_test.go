package errortexts

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const internal = "../.."

func TestEveryDecidingTextIsInATranscriptOrATest(t *testing.T) {
	positions, packages := token.NewFileSet(), map[string][]*ast.File{}
	evidence := recordedErrors(t)
	root := filepath.Join(internal, "..")
	require.NoError(t, filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case e.Name() == "simulator" || e.Name() == "errortexts":
			return fs.SkipDir // We wrote the simulator's texts ourselves, so they prove nothing.
		case !strings.HasSuffix(path, ".go"):
			return nil
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if strings.HasSuffix(path, "_test.go") {
			for _, literal := range literals(file, nil) {
				evidence = append(evidence, text(literal))
			}
		} else {
			packages[filepath.Dir(path)] = append(packages[filepath.Dir(path)], file)
		}
		return err
	}))

	checked := 0
	for _, files := range packages {
		for _, literal := range decidingTexts(files) {
			checked++
			if !slices.ContainsFunc(evidence, func(seen string) bool { return strings.Contains(seen, text(literal)) }) {
				t.Errorf("%s: record a transcript with the error %s, or test its branch with the server's whole text",
					positions.Position(literal.Pos()), literal.Value)
			}
		}
	}
	assert.Greater(t, checked, 30, "the search no longer recognises how texts are compared")
}

func TestDecidingTextsAreFoundInEveryForm(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "", `package p
		const named = "constant"
		var list = []string{"listed"}
		var kind = Kind{Noun: "noun", GoneTexts: []string{"gone"}}
		var _ = api.Refused(run("command"), 431, "Direct", named) || Refused(err, 0, list...) ||
			strings.Contains(err.Error(), "raw") || strings.Contains(name, "other")`, parser.SkipObjectResolution)
	require.NoError(t, err)
	var found []string
	for _, literal := range decidingTexts([]*ast.File{file}) {
		found = append(found, text(literal))
	}
	assert.ElementsMatch(t, []string{"gone", "direct", "constant", "listed", "raw"}, found)
}

// recordedErrors returns the error texts of the real server, in lower case.
func recordedErrors(t *testing.T) (texts []string) {
	paths, err := filepath.Glob(filepath.Join(internal, "simulator", "testdata", "transcripts", "*.jsonl"))
	require.NoError(t, err)
	errorText := regexp.MustCompile(`"errortext": ?"((?:[^"\\]|\\.)*)"`)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, match := range errorText.FindAllStringSubmatch(string(content), -1) {
			texts = append(texts, strings.ToLower(strings.ReplaceAll(match[1], `\"`, `"`)))
		}
	}
	return texts
}

var (
	textsField = regexp.MustCompile(`^Gone|Texts?$`)
	rawError   = regexp.MustCompile(`\.Error\(\)|\.Text\b[^(]|\.Text$`)
)

// decidingTexts returns what one package compares errors with: the fragments given to Refused, the texts in a list
// such as GoneTexts, and what the strings package looks for in an error.
func decidingTexts(files []*ast.File) (found []*ast.BasicLit) {
	declared := map[string]ast.Expr{}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == len(spec.Names) {
				for i, name := range spec.Names {
					declared[name.Name] = spec.Values[i]
				}
			}
		}
	}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			for _, expression := range comparedIn(node) {
				found = append(found, literals(expression, declared)...)
			}
		}
	}
	return found
}

func comparedIn(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.KeyValueExpr:
		if _, isList := node.Value.(*ast.CompositeLit); isList && textsField.MatchString(types.ExprString(node.Key)) {
			return []ast.Expr{node.Value}
		}
	case *ast.CallExpr:
		function := types.ExprString(node.Fun)
		switch {
		case strings.TrimPrefix(function, "api.") == "Refused" && len(node.Args) > 2:
			return node.Args[2:]
		case slices.Contains([]string{"strings.Contains", "strings.HasPrefix", "strings.HasSuffix"}, function) &&
			rawError.MatchString(types.ExprString(node.Args[0])):
			return node.Args[1:]
		}
	}
	return nil
}

// literals returns the strings below a node, and in the declared value if the node is a name.
func literals(root ast.Node, declared map[string]ast.Expr) (found []*ast.BasicLit) {
	if name, ok := root.(*ast.Ident); ok && declared[name.Name] != nil {
		root = declared[name.Name]
	}
	for node := range ast.Preorder(root) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			found = append(found, literal)
		}
	}
	return found
}

func text(literal *ast.BasicLit) string {
	value, _ := strconv.Unquote(literal.Value) // The parser has accepted it.
	return strings.ToLower(value)
}
