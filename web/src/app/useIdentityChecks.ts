import { useEffect } from "react";
import { recheckIdentity } from "@/api/client";

const EVERY_MS = 60_000;

/** A change of role may cause no refusal, and a page that is left open asks for nothing. So the app also asks. */
export function useIdentityChecks() {
  useEffect(() => {
    const timer = setInterval(recheckIdentity, EVERY_MS);
    addEventListener("focus", recheckIdentity);
    return () => {
      clearInterval(timer);
      removeEventListener("focus", recheckIdentity);
    };
  }, []);
}
