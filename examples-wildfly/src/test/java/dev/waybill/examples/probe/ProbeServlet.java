package dev.waybill.examples.probe;

import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.stream.IntStream;

/** {@code /surroundings} makes that request, and {@code /<kind>/<count>} publishes jobs. */
@WebServlet("/*")
public class ProbeServlet extends HttpServlet {
    private static final long serialVersionUID = 1L;

    @Inject
    transient ProbeClient client;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String[] path = request.getPathInfo().split("/", -1);
        if (path[1].equals("surroundings")) {
            response.getWriter().print(client.surroundings());
            return;
        }
        IntStream.range(0, Integer.parseInt(path[2]))
                .mapToObj(number -> client.job(new ProbeClient.Job(path[1], number)))
                .toList()
                .forEach(confirm -> confirm.toCompletableFuture().join());
    }
}
