import { docOf } from "../scripts/tsdoc.ts";

/** The JSON Schema of a zod schema of that TypeScript `type`, with each field's TSDoc as its description. */
export function describedSchema(schema, type, checker) {
  const docs = new Map();
  const typeAt = (parent, key) => {
    const symbol = parent?.getProperty(key);
    return symbol && checker.getTypeOfSymbol(symbol);
  };
  // A schema's `def` holds its inner schemas, and has the same layout in its type.
  const visit = (value, ownType) => {
    if (!ownType || typeof value !== "object" || value === null) return;
    if (!value._zod) {
      for (const [key, inner] of Object.entries(value)) visit(inner, typeAt(ownType, key));
      return;
    }
    if (value.def.type === "object") {
      const fields = typeAt(ownType, "_output").getProperties();
      docs.set(value, Object.fromEntries(fields.map((field) => [field.name, docOf(checker, field)])));
    }
    visit(value.def, typeAt(ownType, "def"));
  };
  visit(schema, type);

  const jsonSchema = schema.toJSONSchema({
    // The input side allows further fields, which a later release of the same version may add.
    io: "input",
    reused: "ref",
    // Fields may share a schema, and so are described only once zod has finished.
    override: ({ zodSchema, jsonSchema: node }) =>
      docs.has(zodSchema) && Object.assign(node, { docs: docs.get(zodSchema) }),
  });
  return JSON.parse(JSON.stringify(jsonSchema), (_, value) => {
    if (!value?.docs) return value;
    const { docs: own, ...node } = value;
    for (const [name, field] of Object.entries(node.properties ?? {}))
      node.properties[name] = { description: own[name], ...field };
    return node;
  });
}
