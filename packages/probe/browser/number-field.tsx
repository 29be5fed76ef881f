import type { JSX } from "preact";
import { useState } from "preact/hooks";

interface FieldProps {
  readonly label: string;
  readonly value: number;
  readonly onChange: (value: number) => void;
}

/** What is being typed stays, though a live run's `value` goes on. */
export function NumberField({ label, value, onChange }: FieldProps): JSX.Element {
  const [typed, setTyped] = useState<string>();
  return (
    <label>
      {label}{" "}
      <input
        type="number"
        min={0}
        value={typed ?? value}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onBlur={() => setTyped(undefined)}
        onChange={({ currentTarget }) => {
          setTyped(undefined);
          if (currentTarget.value !== "") onChange(currentTarget.valueAsNumber);
        }}
      />
    </label>
  );
}
