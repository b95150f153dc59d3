export function Method({ method }: { method: string }) {
  return (
    <span class="method" data-method={method}>
      {method}
    </span>
  );
}

export function Endpoint({ method, path }: { method: string; path: string }) {
  return (
    <span class="endpoint">
      <Method method={method} />
      <span class="path" title={path}>
        {path}
      </span>
    </span>
  );
}
