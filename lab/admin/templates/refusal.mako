<%inherit file="page.mako"/>
<%def name="title()">That did not work</%def>

<p class="alert alert-danger" role="alert">${reason}</p>
