// Package plan compiles a contract once and then decodes and validates inputs
// against it in one pass. The published schema is printed from the same nodes
// that validate, so a rule cannot be published without being enforced.
package plan

import (
	"reflect"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits that hold for every input, whatever its contract says.
const (
	MaxDepth    = 64
	MaxProblems = 20
	// MaxItems caps an array that declares no maxItems, and the undeclared members of an object.
	MaxItems = 10_000
)

// A Plan is a compiled contract. It is immutable: the deriving methods return copies.
type Plan struct {
	Root *Node
	// Omitted are the struct's fields that the contract leaves out.
	Omitted []*Field
	// Unenforced lists the validate rules that are left to the app, as "field: rule".
	Unenforced []string
	// Picked is set when the developer named the fields.
	Picked bool
	// Validated is set when the struct has validate tags, which the app presumably enforces.
	Validated bool
}

// Type is a set of JSON types.
type Type uint8

// The JSON types. A schema's "number" is Integer|Fraction.
const (
	String Type = 1 << iota
	Integer
	Fraction
	Boolean
	Array
	Object
	Null

	Number = Integer | Fraction
	Any    = String | Number | Boolean | Array | Object | Null
)

// A Node holds the rules for one value.
type Node struct {
	Types       Type
	Title       string
	Description string
	Default     string // JSON, or empty
	Enum        *Enum

	Minimum, Maximum, ExclusiveMinimum, ExclusiveMaximum, MultipleOf *Decimal

	MinLength, MaxLength int // a maximum is -1 when absent
	Pattern              *Pattern
	Format               string

	Items              *Node
	MinItems, MaxItems int
	Unique             bool

	Fields []*Field
	Extra  *Node // the rules for undeclared members

	annotations []string // JSON members that carry no rule
	defaults    []token
	format      *format
	byName      map[string]int
	byWire      map[string]int
	goType      reflect.Type // of a scalar, whose range then applies
	goKind      reflect.Kind
	goBits      int
	unmarshals  bool // goType is a text unmarshaler
}

// Place is the part of a request from which an app's handler reads a field.
type Place uint8

// The places of a field.
const (
	InBody Place = iota
	InQuery
	InPath
)

// A Field is one member of an object.
type Field struct {
	Name     string // in JSON, and for the agent
	Wire     string // in forms, queries and paths
	In       Place
	Required bool
	*Node

	index    []int // in the Go struct, if there is one
	implicit bool  // named by "required" alone
}

var (
	anything = func() *Node {
		n := &Node{Types: Any, MaxLength: -1, MaxItems: -1}
		n.Items, n.Extra = n, n
		return n
	}()
	nothing = newNode(0)
)

func newNode(types Type) *Node {
	n := *anything
	n.Types = types
	return &n
}

// Empty returns the plan of a tool that takes no input.
func Empty() *Plan {
	root := newNode(Object)
	root.Extra = nothing
	return &Plan{Root: root}
}

// Is reports whether the node takes only the given types, null aside.
func (n *Node) Is(t Type) bool {
	types := n.Types &^ Null
	return types != 0 && types&^t == 0
}

// Member finds one of the node's own fields by its name.
func (n *Node) Member(name string) *Field {
	if i, ok := n.byName[name]; ok {
		return n.Fields[i]
	}
	return nil
}

// Field is Member, but dots lead into nested objects.
func (n *Node) Field(name string) *Field {
	if f := n.Member(name); f != nil {
		return f
	}
	head, rest, _ := strings.Cut(name, ".")
	if f := n.Member(head); f != nil {
		return f.Field(rest)
	}
	return nil
}

// FieldNames lists the members for an error message.
func (n *Node) FieldNames() string {
	names := make([]string, len(n.Fields))
	for i, f := range n.Fields {
		names[i] = f.Name
	}
	return Clip(strings.Join(names, ", "), 200)
}

func (n *Node) setFields(fields []*Field) {
	n.Fields = fields
	n.byName = make(map[string]int, len(fields))
	n.byWire = make(map[string]int, len(fields))
	for i, f := range fields {
		n.byName[f.Name], n.byWire[f.Wire] = i, i
	}
}

// Walk visits every node below n with its dotted path.
func (n *Node) Walk(path string, visit func(path string, n *Node)) {
	if n == anything || n == nothing {
		return
	}
	visit(path, n)
	for _, f := range n.Fields {
		f.Walk(join(path, f.Name), visit)
	}
	n.Items.Walk(path+"[]", visit)
	n.Extra.Walk(join(path, "*"), visit)
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

var (
	passwordName = regexp.MustCompile(`(?i)passw(or)?d|passphrase|(^|[._-])(pass|pwd?)\d?($|[._-])`)
	secretName   = regexp.MustCompile(`(?i)secret|token|(api|private|access)[_-]?key|csrf|xsrf|card[_-]?(number|no)|(^|[._-])(cvv|cvc|otp|pin|ssn|iban)($|[._-])`)
)

// IsPassword reports whether a field's name suggests a password.
func IsPassword(name string) bool {
	return strings.ContainsAny(name, "pP") && passwordName.MatchString(name)
}

// IsSecret reports whether a field's name suggests a credential or payment detail.
func IsSecret(name string) bool { return IsPassword(name) || secretName.MatchString(name) }

var separators = strings.NewReplacer("_", " ", "-", " ", ".", " ")

// Words turns a name such as "add_to_cart" into "Add to cart".
func Words(name string) string { return Capital(separators.Replace(name)) }

// Capital starts a text with a capital letter.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
