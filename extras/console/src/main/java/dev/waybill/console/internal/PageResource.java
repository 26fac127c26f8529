package dev.waybill.console.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;

/** The page and its files. They hold no data, and a stranger needs them to sign in. */
public final class PageResource {
    private static final Map<String, String> TYPES =
            Map.of("js", "text/javascript;charset=utf-8", "css", "text/css;charset=utf-8", "svg", "image/svg+xml");

    private final Access access;
    private final boolean endsInSlash;
    private final ApiResource api;

    PageResource(Access access, boolean endsInSlash, ApiResource api) {
        this.access = access;
        this.endsInSlash = endsInSlash;
        this.api = api;
    }

    /** Its links are relative, and so hold behind a proxy that adds a prefix. */
    @GET
    public Response page() {
        String html = new String(read("index.html"), UTF_8).replace("./", endsInSlash ? "./" : "./waybill/");
        return Responses.of(access.hasAWayIn() ? 200 : 403, "text/html;charset=utf-8", html.getBytes(UTF_8))
                .build();
    }

    @GET
    @Path("page/{name: [a-z][a-z/-]*}.{type: js|css|svg}")
    public Response file(@PathParam("name") String name, @PathParam("type") String type) {
        return Responses.guarded(() -> Responses.of(200, TYPES.getOrDefault(type, ""), read(name + "." + type))
                .build());
    }

    @Path("api")
    public ApiResource api() {
        return api;
    }

    private static byte[] read(String name) {
        try (InputStream file = PageResource.class.getResourceAsStream("/dev/waybill/console/page/" + name)) {
            if (file == null) {
                throw new Problem(404, "The console has no such file.");
            }
            return file.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
