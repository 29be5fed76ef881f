import { useLayoutEffect, useState } from "preact/hooks";

const PHONE = matchMedia("(max-width: 600px)");

/** Whether the window is as narrow as a phone's, as it is resized or turned. */
export function useIsPhone(): boolean {
  const [isPhone, setPhone] = useState(PHONE.matches);
  useLayoutEffect(() => {
    const follow = (): void => setPhone(PHONE.matches);
    PHONE.addEventListener("change", follow);
    return () => PHONE.removeEventListener("change", follow);
  }, []);
  return isPhone;
}
