import { Navigate } from "@tanstack/react-router";
import { useView } from "@/lib/view";

/** Templates are listed with the prompts, and `/templates` leads there with its filters. */
export default function ToPrompts() {
  const [view] = useView();
  return <Navigate to="/prompts" search={view} replace />;
}
