package dev.waybill.examples.probe;

import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.inject.Inject;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/** Something that a test starts with {@code /run/<bean name>/<argument>}. */
public interface Scenario {
    Object run(String argument) throws Exception;

    @WebServlet("/run/*")
    class Runner extends HttpServlet {
        private static final long serialVersionUID = 1L;

        @Inject
        @Any
        transient Instance<Scenario> scenarios;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws ServletException {
            String[] path = request.getPathInfo().split("/", -1);
            try {
                response.getWriter()
                        .print(scenarios.select(NamedLiteral.of(path[1])).get().run(path[2]));
            } catch (Exception e) {
                throw new ServletException(e);
            }
        }
    }
}
