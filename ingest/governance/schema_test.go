package governance

import (
	"encoding/json"
	"reflect"
)

type object = map[string]any

// publishedSchemas returns the JSON Schema of each kind of file, by the schema's file name.
func publishedSchemas() map[string][]byte {
	schemas := map[string][]byte{}
	for name, file := range map[string]any{"policy": policyFile{}, "catalog": Catalog{}, "contracts": contractsFile{}} {
		schema := schemaOf(reflect.TypeOf(file), key{})
		schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
		schema["title"] = "BizGuard " + name + " file"
		text, _ := json.MarshalIndent(schema, "", "  ") // maps of plain values cannot fail
		schemas[name+".schema.json"] = append(text, '\n')
	}
	return schemas
}

// schemaOf mirrors decoder.value.
func schemaOf(t reflect.Type, k key) object {
	switch t.Kind() {
	case reflect.Pointer:
		if k.is("true") {
			return anyOf(object{"const": true}, schemaOf(t.Elem(), key{}))
		}
		return schemaOf(t.Elem(), k)
	case reflect.Bool:
		if k.is("true") {
			return object{"const": true}
		}
		return object{"type": "boolean"}
	case reflect.String:
		if k.enum != nil {
			return object{"enum": k.enum}
		}
		return object{"type": []string{"string", "number", "boolean"}, "pattern": `\S`}
	case reflect.Slice:
		item := schemaOf(t.Elem(), key{})
		list := object{"type": "array", "items": item}
		if k.is("required") || k.is("one") {
			list["minItems"] = 1
		}
		if t.Elem().Kind() == reflect.String && !k.is("list") {
			return anyOf(list, item)
		}
		return list
	case reflect.Map:
		return object{"type": "object", "additionalProperties": anyOf(schemaOf(t.Elem(), key{}), object{"type": "null"})}
	}
	return mappingSchema(t)
}

func mappingSchema(t reflect.Type) object {
	keys := keysOf(t)
	properties := object{}
	var choices []object
	for _, k := range keys {
		property := schemaOf(t.Field(k.index).Type, k)
		if k.is("one") {
			choices = append(choices, object{"required": []string{k.name}})
		} else if !k.is("required") {
			property = anyOf(property, object{"type": "null"})
		}
		property["description"] = k.doc
		properties[k.name] = property
	}
	schema := object{"type": "object", "properties": properties, "additionalProperties": false}
	if required := namesOf(keys, "required"); required != nil {
		schema["required"] = required
	}
	if choices != nil {
		schema["oneOf"] = choices
	}
	if t == reflect.TypeFor[Rule]() {
		onlyTransitions := object{"requires": object{"items": object{"required": []string{"transitions"}}}}
		schema["anyOf"] = []object{{"required": []string{"effect"}}, {"properties": onlyTransitions}}
	}
	return schema
}

func anyOf(choices ...object) object { return object{"anyOf": choices} }
