import { useWindowEvent } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { client, dataOf, type Schemas } from "@/api/client";
import { eachVisit } from "@/api/hooks";

const ROUTE = "/api/v1/queues/{name}/next";
const WAITING_MS = 10_000;
const RENEWAL_MS = 60_000;

let lastAsked: Promise<unknown> = Promise.resolve();

/** One call at a time: the client merges two that overlap, and a renewal's reply has the item that was just sent. */
function reserve(name: string) {
  const reply = lastAsked.then(() => client.POST(ROUTE, { params: { path: { name } } })).then(dataOf);
  lastAsked = reply.catch(() => undefined);
  return reply;
}

/** The item that is held for this reviewer. It stays held while they use the page, and is let go when they walk away. */
export function useReservation({ name, settings }: Schemas["Queue"]) {
  const query = useQuery({
    queryKey: ["post", ROUTE, name],
    queryFn: () => reserve(name),
    ...eachVisit,
    refetchInterval: ({ state }) => state.data?.item == null && WAITING_MS,
  });

  const isInUse = useRef(false);
  const markUse = () => void (isInUse.current = true);
  useWindowEvent("keydown", markUse);
  useWindowEvent("pointermove", markUse);
  useWindowEvent("wheel", markUse, { passive: true });

  const id = query.data?.item?.id;
  const period = Math.min(RENEWAL_MS, ((settings.reserve_minutes ?? 15) * 60_000) / 3);
  useEffect(() => {
    if (!id) return;
    const timer = setInterval(() => {
      // The reply is not shown, since another item must not take the place of one that is half done.
      if (isInUse.current) void reserve(name).catch(() => undefined);
      isInUse.current = false;
    }, period);
    return () => clearInterval(timer);
  }, [id, name, period]);

  return query;
}
